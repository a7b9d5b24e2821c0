#include "forest/quantiles.h"

#include <algorithm>
#include <limits>

#include "support/error.h"

namespace weald {
namespace {

// A running sum that should reach a level exactly may fall this far short.
constexpr double kRounding = 1e-12;

}  // namespace

void require_distributions(const Model& model, const std::string& what) {
  model.require_forest(what.c_str());
  if (model.outputs.classifies())
    refuse(what, " need a numeric response, but this model predicts classes");
  require_leaves(model, what);
  if (!monotone_constraints(model.settings).empty()) {
    refuse(
        what,
        " would not keep the model's monotone constraints, so they are refused with monotonic_cst");
  }
}

void check_levels(std::span<const double> levels) {
  for (const double level : levels) {
    if (!(level >= 0 && level <= 1))
      refuse("quantiles must be from 0 to 1; got ", number_text(level));
  }
}

double weighted_quantiles(std::span<const Neighbour> neighbours, const double* responses,
                          std::span<const double> levels, double* out) {
  std::vector<std::pair<double, double>> points(neighbours.size());  // a response and its weight
  for (size_t i = 0; i < points.size(); ++i)
    points[i] = {responses[neighbours[i].row], neighbours[i].weight};
  std::ranges::sort(points);
  double mean = 0;
  for (const auto& [response, weight] : points) mean += response * weight;
  mean = std::min(mean, points.back().first);
  double below = 0;
  for (const auto& [response, weight] : points) below += response < mean ? weight : 0;
  for (size_t i = 1; i < points.size(); ++i) points[i].second += points[i - 1].second;
  for (const double level : levels) {
    const auto short_of = [&](const auto& point) {
      return level == 1 || point.second < level - kRounding;
    };
    *out++ = std::partition_point(points.begin(), points.end() - 1, short_of)->first;
  }
  return below;
}

Quantiles quantiles(const Model& model, const Table& table, std::span<const double> levels,
                    const Scoring& scoring, Job& job) {
  require_distributions(model, "quantiles");
  check_levels(levels);
  const size_t outputs = model.outputs.count;
  std::vector<std::vector<double>> responses(outputs);
  for (size_t output = 0; output < outputs; ++output)
    responses[output] = training_responses(model, output);
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  Quantiles result{.values = std::vector(table.rows * outputs * levels.size(), kNan),
                   .mean_levels = std::vector(table.rows * outputs, kNan)};
  for_each_neighbourhood(model, scoring.source(model, table), scoring.masks(model, table, job), job,
                         [&](size_t row, std::span<Neighbour> neighbours) {
                           for (size_t output = 0; output < outputs && !neighbours.empty();
                                ++output) {
                             const size_t place = (row * outputs) + output;
                             result.mean_levels[place] =
                                 weighted_quantiles(neighbours, responses[output].data(), levels,
                                                    result.values.data() + (place * levels.size()));
                           }
                         });
  return result;
}

}  // namespace weald
