#include "grow/row_weights.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

bool is_weight(double weight) { return weight >= 0 && std::isfinite(weight); }

std::vector<double> read_sample_weights(const Table& table, size_t rows) {
  if (table.columns.empty()) return std::vector<double>(rows, 1);
  if (table.rows != rows)
    refuse("sample_weight has ", table.rows, " values, but X has ", rows, " rows");
  std::vector<double> weights = table.read(0);
  const auto bad = std::ranges::find_if_not(weights, is_weight);
  if (bad != weights.end()) {
    refuse("sample_weight must be finite and not negative; row ",
           bad - weights.begin() + table.first_row, " has ",
           std::isnan(*bad) ? "a missing value (NaN)" : number_text(*bad));
  }
  return weights;
}

// Multiplies each row's weight by the factors of its classes.
void apply_class_factors(const Target& target, const std::vector<double>& factors,
                         std::vector<double>& weights) {
  for (size_t output = 0; output < target.outputs.count; ++output) {
    for (size_t row = 0; row < target.rows; ++row)
      weights[row] *= factors[target.classes(output)[row]];
  }
}

// A factor for each class, which gives every class of an output the same total among `counts`.
template <class Count>
std::vector<double> balancing_factors(const Target& target, std::span<const Count> counts) {
  std::vector<double> factors(target.outputs.width());
  auto own = factors.begin();
  for (size_t output = 0; output < target.outputs.count; ++output) {
    for (size_t row = 0; row < target.rows; ++row)
      factors[target.classes(output)[row]] += counts[row];
    const std::span totals(own, target.outputs.classes[output].size());
    const auto present = std::ranges::count_if(totals, [](double total) { return total > 0; });
    const double even =
        std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(present);
    for (double& total : totals) total = total > 0 ? even / total : 0;
    own += std::ssize(totals);
  }
  return factors;
}

// Returns each class's factor.
std::vector<double> apply_class_weight(const SettingsReader::Entry& entry, const Target& target,
                                       std::vector<double>& weights) {
  if (entry.is("balanced") || entry.is("balanced_subsample")) {
    std::vector<double> factors = balancing_factors<double>(target, weights);
    apply_class_factors(target, factors, weights);
    return factors;
  }
  const auto* factors = entry.get<std::vector<double>>();
  if (factors == nullptr || factors->size() != target.outputs.width() ||
      !std::ranges::all_of(*factors, is_weight)) {
    entry.refuse(
        "'balanced', 'balanced_subsample', or a finite, non-negative weight for each class");
  }
  apply_class_factors(target, *factors, weights);
  return *factors;
}

// Numbers the groups by first appearance.
std::vector<uint32_t> read_groups(const Table& table, size_t rows) {
  if (table.rows != rows) refuse("groups has ", table.rows, " values, but X has ", rows, " rows");
  std::unordered_map<double, uint32_t> numbers;
  std::vector<uint32_t> groups;
  for (const double group : table.read(0)) {
    if (std::isnan(group) || (table.columns[0].labels && group < 0))
      refuse("groups has a missing value in row ", groups.size() + table.first_row);
    groups.push_back(numbers.try_emplace(group, numbers.size()).first->second);
  }
  return groups;
}

// Groups are equally likely, except that one of no weight is never drawn.
std::vector<double> group_chances(const BagPlan& plan, const std::vector<double>& weights) {
  std::vector<double> chances(plan.units());
  for (size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) chances[plan.groups[row]] = 1;
  }
  return chances;
}

// Class weights that multiply the loss even with a bootstrap: one for each row, or none. A row that
// gets zero loses its weight, and so is never drawn.
std::vector<double> read_class_losses(const SettingsReader::Entry& entry, const Target& target,
                                      std::vector<double>& weights) {
  if (entry.empty()) return {};
  std::vector<double> losses(weights.size());
  for (size_t row = 0; row < weights.size(); ++row) losses[row] = weights[row] > 0 ? 1 : 0;
  apply_class_weight(entry, target, losses);
  for (size_t row = 0; row < weights.size(); ++row) weights[row] *= losses[row] > 0 ? 1 : 0;
  return losses;
}

// Gives weight zero to the rows that have no response, and to `holdout` others chosen at random.
// Returns how many those are.
size_t exclude_rows(const SettingsReader::Entry& holdout, const Target& target, uint64_t seed,
                    std::vector<double>& weights) {
  if (!holdout.given && target.absent.empty()) return 0;
  std::vector<uint32_t> present;
  for (uint32_t row = 0; row < target.rows; ++row) {
    if (target.has(row)) {
      present.push_back(row);
    } else {
      weights[row] = 0;
    }
  }
  const size_t held = holdout.whole(0, 0, std::ssize(present) - 1);
  if (held > 0) RandomKey::of_tree(seed, 0).derive(Purpose::kHoldout).shuffle(present);
  for (const uint32_t row : std::span(present).first(held)) weights[row] = 0;
  return target.rows - present.size() + held;
}

// By default, as many as are eligible; or without replacement, as many as those would reach.
uint64_t count_draws(const SettingsReader::Entry& entry, const std::vector<double>& weights,
                     size_t eligible, bool replace) {
  if (!replace) {
    const int64_t drawable = std::ssize(weights) - std::ranges::count(weights, 0.0);
    const int64_t usual = std::llround((1 - (1 / std::numbers::e)) * static_cast<double>(eligible));
    return entry.empty() ? std::clamp<int64_t>(usual, 1, drawable) : entry.whole(1, 1, drawable);
  }
  if (entry.empty()) return eligible;
  if (entry.get<int64_t>() != nullptr) return entry.whole(1, 1, kMostDraws);
  const auto* share = entry.get<double>();
  if (share == nullptr || !(*share > 0)) entry.refuse("a positive integer or a positive fraction");
  const double draws = *share * std::accumulate(weights.begin(), weights.end(), 0.0);
  if (draws > kMostDraws) {
    refuse("max_samples times the total weight is ", number_text(draws),
           " draws for each tree; the limit is ", kMostDraws);
  }
  return std::max<uint64_t>(1, static_cast<uint64_t>(draws));
}

}  // namespace

LossWeights::LossWeights(std::vector<double> weights, bool bagged) {
  const bool whole =
      !bagged && std::ranges::all_of(weights, [](double w) { return w == std::trunc(w); });
  if (whole && std::accumulate(weights.begin(), weights.end(), 0.0) <= kMostDraws) {
    for (const double weight : weights) copies.push_back(static_cast<uint32_t>(weight));
    return;
  }
  values = std::move(weights);
  exponent = exponent_above(std::ranges::max(values));
  WideSum sum(1);
  int64_t positive = 0;
  for (double& value : values) {
    if (value == 0) continue;
    value = std::max(scaled(value, -exponent), std::numeric_limits<double>::min());
    sum.add(value);
    ++positive;
  }
  typical = sum.divided_by(std::max<int64_t>(positive, 1));
}

void LossWeights::apply(std::vector<uint32_t>& counts) const {
  for (size_t row = 0; row < copies.size(); ++row) counts[row] *= copies[row];
  for (size_t row = 0; row < values.size(); ++row)
    counts[row] *= static_cast<uint32_t>(values[row] > 0);
}

Sampling::Sampling(SettingsReader& reader, const Target& target, const Table& sample_weights,
                   const Table& groups, GivenBags bags, uint64_t seed)
    : given_bags(std::move(bags)) {
  const bool draws = reader.take("bootstrap").flag(false) && given_bags.empty();
  const bool bagged = draws || !given_bags.empty();
  const bool replace = reader.take("replace").flag(true);
  const bool grouped = !groups.columns.empty();
  const SettingsReader::Entry max_samples = reader.take("max_samples");
  if (!draws && !max_samples.empty())
    max_samples.refuse("left unset without bootstrap, or with a sampler");
  if (!draws && grouped)
    refuse("groups are drawn by the bootstrap, so they cannot apply without it, or with a sampler");

  std::vector<double> weights = read_sample_weights(sample_weights, target.rows);
  const size_t excluded = exclude_rows(reader.take("holdout"), target, seed, weights);
  std::vector<double> class_losses;
  if (target.outputs.classifies()) {
    class_losses = read_class_losses(reader.take("class_loss"), target, weights);
    const SettingsReader::Entry class_weight = reader.take("class_weight");
    balances_bags = bagged && class_weight.is("balanced_subsample");
    if (!class_weight.empty() && !balances_bags)
      class_factors = apply_class_weight(class_weight, target, weights);
    if (!std::ranges::all_of(weights, is_weight))
      refuse("sample_weight times class_weight overflows");
  }
  if (std::ranges::max(weights) == 0)
    refuse(
        "every row has weight zero; sample_weight and class_weight must leave at least one "
        "non-zero weight");

  const auto own_plan = std::make_shared<BagPlan>();
  plan = own_plan;
  own_plan->rows = target.rows;
  if (draws) {
    if (grouped) own_plan->groups = read_groups(groups, target.rows);
    std::vector<double> chances =
        grouped ? group_chances(*own_plan, weights) : std::exchange(weights, {});
    own_plan->replace = replace ? 1 : 0;
    own_plan->draws =
        count_draws(max_samples, chances, chances.size() - (grouped ? 0 : excluded), replace);
    if (std::ranges::min(chances) < std::ranges::max(chances))
      own_plan->chances = std::move(chances);
  }
  if (weights.empty()) {
    weights = std::move(class_losses);
  } else if (!class_losses.empty()) {
    std::ranges::transform(weights, class_losses, weights.begin(), std::multiplies());
  }
  if (std::ranges::count(weights, 1.0) < std::ssize(weights))
    loss = LossWeights(std::move(weights), bagged);
}

LossWeights Sampling::balanced_loss(const Target& target, std::span<const uint32_t> counts) const {
  std::vector<double> weights(target.rows, 1);
  apply_class_factors(target, balancing_factors(target, counts), weights);
  for (size_t row = 0; row < loss.values.size(); ++row) weights[row] *= loss.values[row];
  return {std::move(weights), true};
}

std::vector<uint32_t> Sampling::copies() const {
  std::vector<uint32_t> counts(plan->rows, 1);
  loss.apply(counts);
  for (size_t row = 0; row < counts.size() && !plan->chances.empty(); ++row) {
    if (plan->chances[plan->groups.empty() ? row : plan->groups[row]] == 0) counts[row] = 0;
  }
  return counts;
}

}  // namespace weald
