#include "grow/options.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/error.h"

namespace weald {
namespace {

// A count of at least `least`, or a share of `rows`, rounded up.
size_t row_limit(const SettingsReader::Entry& entry, int64_t least, size_t rows) {
  if (!entry.given) return least;
  if (const auto* count = entry.get<int64_t>(); count != nullptr && *count >= least) {
    return std::min<size_t>(*count, kMostRows);
  }
  const auto* share = entry.get<double>();
  if (share == nullptr || !(*share > 0 && (*share < 1 || (*share == 1 && least > 1)))) {
    entry.refuse("an integer of at least " + std::to_string(least) +
                 ", or a fraction between 0 and 1");
  }
  return std::max<size_t>(least,
                          static_cast<size_t>(std::ceil(*share * static_cast<double>(rows))));
}

size_t feature_limit(const SettingsReader::Entry& entry, size_t columns) {
  if (entry.empty()) return columns;
  if (entry.is("sqrt")) return static_cast<size_t>(std::sqrt(static_cast<double>(columns)));
  if (entry.is("log2")) return std::bit_width(columns) - 1;
  if (const auto* count = entry.get<int64_t>(); count != nullptr && *count >= 1) {
    return std::min<size_t>(*count, columns);
  }
  const auto* share = entry.get<double>();
  if (share == nullptr || !(*share > 0 && *share <= 1)) {
    entry.refuse("'sqrt', 'log2', a positive integer, or a fraction above 0 and at most 1");
  }
  return static_cast<size_t>(*share * static_cast<double>(columns));
}

size_t limit_or_none(const SettingsReader::Entry& entry, int64_t least) {
  return entry.empty() ? SIZE_MAX : entry.whole(least, least, INT64_MAX);
}

// A number for each predictor, all of which `fits`. `each` describes them.
template <class Fits>
const std::vector<double>& per_feature(const SettingsReader::Entry& entry, size_t columns,
                                       const char* each, const Fits& fits) {
  const auto* values = entry.get<std::vector<double>>();
  if (values == nullptr || values->size() != columns || !std::ranges::all_of(*values, fits)) {
    entry.refuse("a list with " + std::string(each) + " for each of the " +
                 std::to_string(columns) + " features");
  }
  return *values;
}

DrawOptions read_draw(SettingsReader& reader, size_t columns) {
  const SettingsReader::Entry most = reader.take("max_features");
  const SettingsReader::Entry probability = reader.take("feature_probability");
  const SettingsReader::Entry weights = reader.take("feature_weights");
  DrawOptions draw{.most = count_candidates(most.value, columns), .chances = {}, .weights = {}};
  if (!weights.empty()) {
    draw.weights = per_feature(weights, columns, "a finite, non-negative weight",
                               [](double w) { return w >= 0 && std::isfinite(w); });
    const double heaviest = std::ranges::max(draw.weights);
    if (heaviest == 0) refuse("feature_weights must not all be zero");
    for (double& weight : draw.weights) weight /= heaviest;
  }
  if (probability.empty()) return draw;
  if (!most.empty())
    refuse("max_features and feature_probability both choose the candidates; set only one");
  const double chance = probability.real(0, 0, 1);
  if (chance == 0) probability.refuse("above 0");
  draw.chances =
      draw.weights.empty() ? std::vector<double>(columns, 1) : std::exchange(draw.weights, {});
  const double mean =
      std::accumulate(draw.chances.begin(), draw.chances.end(), 0.0) / static_cast<double>(columns);
  for (double& each : draw.chances) each *= chance / mean;
  return draw;
}

CriterionTraits read_criterion(const SettingsReader::Entry& entry, const Target& target) {
  const std::vector<CriterionTraits> criteria = criteria_for(target.outputs.classifies());
  std::vector<std::string> names(criteria.size());
  std::ranges::transform(criteria, names.begin(), &CriterionTraits::name);
  const CriterionTraits& chosen = criteria[entry.choice(names)];
  if (chosen.needs_counts) {
    const auto [least, most] = std::ranges::minmax_element(target.values);
    if (*least < 0) {
      refuse("criterion '", chosen.name, "' allows no negative y, but row ",
             (least - target.values.begin()) % target.rows, " has ", number_text(*least));
    }
    if (*most == 0) refuse("criterion '", chosen.name, "' needs a positive y, but all are zero");
  }
  return chosen;
}

std::vector<double> read_split_quantiles(const SettingsReader::Entry& entry, size_t columns,
                                         bool random_cuts) {
  std::vector<double> quantiles = entry.get<std::vector<double>>() != nullptr
                                      ? per_feature(entry, columns, "a number from 0 to 1",
                                                    [](double q) { return q >= 0 && q <= 1; })
                                      : std::vector{entry.real(0.5, 0, 1)};
  if (random_cuts && std::ranges::count(quantiles, 0.5) < std::ssize(quantiles)) {
    refuse(entry.name, " cannot apply to extra trees, whose thresholds are drawn at random");
  }
  return quantiles;
}

}  // namespace

std::vector<int8_t> read_directions(const SettingsReader::Entry& entry, const Schema& schema,
                                    const Outputs& outputs) {
  if (entry.empty()) return {};
  const auto& given = per_feature(entry, schema.columns, "-1, 0 or 1",
                                  [](double d) { return d == 0 || std::abs(d) == 1; });
  if (std::ranges::count(given, 0.0) == std::ssize(given)) return {};
  if (outputs.count > 1)
    refuse(entry.name, " is not supported with multiple outputs, which have no one order");
  if (outputs.width() > 2)
    refuse(entry.name, " is not supported with multiclass classification, which has no one order");
  for (const auto& [column, levels] : schema.categories) {
    if (given[column] != 0)
      refuse(entry.name, " constrains ", describe_column(schema.names, column),
             ", which is categorical and so has no order");
  }
  return {given.begin(), given.end()};
}

size_t count_candidates(const Setting& max_features, size_t columns) {
  return std::max<size_t>(1,
                          feature_limit({.name = "max_features", .value = max_features}, columns));
}

double threshold_between(double lower, double upper, double quantile) {
  const double point = (lower * (1 - quantile)) + (upper * quantile);
  if (point >= upper) return std::nextafter(upper, lower);
  return point >= lower ? point : lower;
}

double TreeOptions::threshold(size_t feature, double lower, double upper) const {
  return threshold_between(lower, upper, split_quantiles[split_quantiles.size() > 1 ? feature : 0]);
}

TreeOptions::TreeOptions(SettingsReader& reader, const Schema& schema, const Target& target)
    : max_depth(limit_or_none(reader.take("max_depth"), 1)),
      most_leaves(limit_or_none(reader.take("max_leaf_nodes"), 2)),
      pruning_alpha(reader.take("ccp_alpha").real(0, 0)),
      search(static_cast<Search>(reader.take("search").choice({"auto", "bucketed", "restaged"}))) {
  split.criterion = read_criterion(reader.take("criterion"), target);
  split.draw = read_draw(reader, schema.columns);
  split.random_cuts = reader.take("splitter").choice({"best", "random"}) == 1;
  split.least_leaf_rows = row_limit(reader.take("min_samples_leaf"), 1, target.rows);
  split.least_leaf_share = reader.take("min_weight_fraction_leaf").real(0, 0, 0.5);
  split.least_decrease = reader.take("min_impurity_decrease").real(0, 0);
  split.least_gain_ratio = reader.take("min_gain_ratio").real(0, 0);
  split.category_smoothing = reader.take("category_smoothing").real(50, 0, 1e12);
  split.directions = read_directions(reader.take("monotonic_cst"), schema, target.outputs);
  least_split_rows = std::max(row_limit(reader.take("min_samples_split"), 2, target.rows),
                              2 * split.least_leaf_rows);
  split_quantiles =
      read_split_quantiles(reader.take("split_quantile"), schema.columns, split.random_cuts);
}

}  // namespace weald
