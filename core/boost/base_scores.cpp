#include "boost/base_scores.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "boost/boost_kernels.h"
#include "support/error.h"
#include "support/exponential.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNeverSeen = -1000;  // a score whose exponential is zero

double log_or_never(double share) {
  return share >= std::numeric_limits<double>::min() ? logarithm(share) : kNeverSeen;
}

double inverse_softplus(double scale) {
  if (scale < 1e-5) return logarithm(scale) + (scale / 2);
  return scale + log_one_plus(-exponential(-scale));
}

template <class Value>
double mean_of(const Observations& data, const Value& value) {
  std::vector<double> values(data.rows);
  for (size_t row = 0; row < data.rows; ++row) values[row] = value(row);
  return data.mean(values);
}

std::vector<double> log_class_shares(const Outputs& outputs, const Observations& data) {
  std::vector<double> scores;
  for (size_t output = 0; output < outputs.count; ++output) {
    std::vector<double> weights(outputs.classes[output].size());
    for (size_t row = 0; row < data.rows; ++row)
      weights[static_cast<size_t>(data.column(output)[row])] += data.weight(row);
    const double heaviest = std::ranges::max(weights);
    for (const double weight : weights) scores.push_back(log_or_never(weight / heaviest));
  }
  return scores;
}

// Ignores any offsets.
double linked_mean(const Objective& objective, const Observations& data, size_t output) {
  const double mean = data.mean({data.column(output), data.rows});
  if (objective.link == Link::kLogistic) return log_or_never(mean) - log_or_never(1 - mean);
  if (mean == 0)
    refuse("loss '", name_of(objective.loss), "' needs a positive y, but all are zero");
  return log_or_never(mean);
}

// The default L2, for a row of unit weight: about the curvature of one event, so that it follows
// the unit of y. It is 1 for counts and for classes.
double unit_ridge(const Objective& objective, const Observations& data, size_t score) {
  const Loss loss = objective.loss;
  const bool has_shares = loss == Loss::kLogLoss && !objective.outputs.classifies();
  if (loss != Loss::kPoisson && loss != Loss::kTweedie && !has_shares) return 1;
  double least_positive = kInfinity;
  double least = kInfinity;
  double greatest = 0;
  for (size_t row = 0; row < data.rows; ++row) {
    if (data.weight(row) == 0) continue;
    const double y = data.column(score)[row];
    if (y > 0) least_positive = std::min(least_positive, y);
    least = std::min(least, y);
    greatest = std::max(greatest, y);
  }
  if (has_shares) return std::min(greatest, 1 - least);
  if (loss == Loss::kPoisson) return least_positive;
  return exponential((2 - objective.tweedie_power) * log_or_never(least_positive));
}

double range_of(const Observations& data, const double* by_row) {
  double least = kInfinity;
  double greatest = -kInfinity;
  for (size_t row = 0; row < data.rows; ++row) {
    if (data.weight(row) == 0) continue;
    least = std::min(least, by_row[row]);
    greatest = std::max(greatest, by_row[row]);
  }
  return greatest - least;
}

std::vector<double> refine(const Objective& objective, const Observations& data,
                           std::span<const double> offsets, std::vector<double> guesses) {
  std::vector<double> scores(offsets.size());
  std::vector<double> gradients(offsets.size());
  std::vector<double> curvatures(offsets.size());
  ConstantSearch search(std::move(guesses));
  while (!search.done()) {
    for (size_t score = 0; score < objective.scores; ++score) {
      for (size_t i = score * data.rows; i < (score + 1) * data.rows; ++i)
        scores[i] = offsets[i] + search.constants()[score];
    }
    for (size_t first = 0; first < data.rows; first += kChunkRows) {
      boost_kernels().differentiate(
          objective, data, scores.data(), first, std::min(kChunkRows, data.rows - first),
          {.gradients = &gradients[first], .curvatures = &curvatures[first], .stride = data.rows});
    }
    search.step(data, gradients.data(), curvatures.data());
  }
  return search.constants();
}

}  // namespace

ConstantSearch::ConstantSearch(std::vector<double> guesses)
    : constants_(std::move(guesses)),
      brackets_(constants_.size(), {.lower = -kInfinity, .upper = kInfinity, .reach = 1}) {}

void ConstantSearch::step(const Observations& data, const double* gradients,
                          const double* curvatures) {
  bool moved = false;
  for (size_t score = 0; score < constants_.size(); ++score) {
    const double* own = gradients + (score * data.rows);
    const double gradient = data.mean({own, data.rows});
    const double size = mean_of(data, [&](size_t row) { return std::abs(own[row]); });
    if (!(std::abs(gradient) > size * 0x1p-36)) continue;
    double& at = constants_[score];
    auto& [lower, upper, reach] = brackets_[score];
    (gradient < 0 ? lower : upper) = at;
    const double curvature = data.mean({curvatures + (score * data.rows), data.rows});
    double next = at - std::clamp(gradient / curvature, -reach, reach);
    if (next == at) continue;
    if (!(next > lower && next < upper)) next = (lower / 2) + (upper / 2);
    moved = true;
    at = next;
    reach *= 4;
  }
  steps_left_ = moved ? steps_left_ - 1 : 0;
}

Start::Start(const Objective& objective, const Observations& data, const BoostOptions& options,
             std::span<const double> offsets)
    : base_scores(objective.scores),
      shifts(objective.scores),
      ridges_per_weight(objective.scores, options.ridge_per_weight),
      step_limits(objective.scores, kInfinity) {
  for (size_t score = 0; score < objective.scores; ++score) {
    ridges.push_back(options.ridge ? scaled(*options.ridge, -data.weight_exponent)
                                   : data.unit_weight * unit_ridge(objective, data, score));
  }
  if (objective.is_exponential()) {
    start_linked(objective, data, offsets);
    return;
  }
  std::vector<uint32_t> weighty;
  for (uint32_t row = 0; objective.gain == GainKind::kAbsolute && row < data.rows; ++row) {
    if (data.weight(row) > 0) weighty.push_back(row);
  }
  for (size_t score = 0; score < objective.scores; ++score) {
    const size_t output = objective.output_of(score);
    const double* y = data.column(output);
    const double* own = &offsets[score * data.rows];
    if (objective.loss == Loss::kUser) {
      // No residual exceeds these ranges. The floor is for a loss with a link of its own.
      step_limits[score] =
          options.learning_rate * std::max(50.0, range_of(data, y) + range_of(data, own));
    } else if (objective.gain == GainKind::kAbsolute) {
      base_scores[score] =
          QuantileFinder(data).of_residuals(output, own, weighty, objective.level_of(score));
    } else if (objective.is_scale(score)) {
      start_scale(objective, data, options, offsets, score);
    } else {
      base_scores[score] = mean_of(data, [&](size_t row) { return y[row] - own[row]; });
      const int unit = data.unit_exponents[output];
      shifts[score] = {.step = unit, .gain = objective.gain == GainKind::kNewton ? 2 * unit : unit};
    }
  }
}

void Start::start_linked(const Objective& objective, const Observations& data,
                         std::span<const double> offsets) {
  const Link link = objective.link;
  std::ranges::fill(step_limits, link == Link::kExp ? 5 : 15);
  if (link == Link::kSoftmax) base_scores = log_class_shares(objective.outputs, data);
  for (size_t score = 0; link != Link::kSoftmax && score < objective.scores; ++score)
    base_scores[score] = linked_mean(objective, data, score);
  if (std::ranges::count(offsets, 0.0) == std::ssize(offsets)) return;
  for (size_t score = 0; score < objective.scores; ++score)
    base_scores[score] -= data.mean(offsets.subspan(score * data.rows, data.rows));
  if (link != Link::kSoftmax && objective.loss != Loss::kUser)
    base_scores = refine(objective, data, offsets, base_scores);
}

// A likelihood's curvatures fall with the square of the response's spread, and a fixed ridge would
// swamp them. This sets the location's ridges too.
void Start::start_scale(const Objective& objective, const Observations& data,
                        const BoostOptions& options, std::span<const double> offsets,
                        size_t score) {
  const size_t output = objective.output_of(score);
  const size_t location = score - 1;
  const int unit = data.unit_exponents[output];
  const double variance = std::max(
      1e-200, mean_of(data, [&](size_t row) {
        const double residual = data.column(output)[row] - offsets[(location * data.rows) + row];
        const double error = scaled(residual - base_scores[location], -unit);
        return error * error;
      }));
  const double spread = std::max(scaled(std::sqrt(variance), unit), 1e-303);
  const double scale =
      objective.loss == Loss::kGaussian ? spread : spread * std::numbers::sqrt3 / std::numbers::pi;
  const double raw = inverse_softplus(scale);
  base_scores[score] = raw - data.mean(offsets.subspan(score * data.rows, data.rows));
  step_limits[score] = 5 * std::max(1.0, scale);
  shifts[location] = {.step = unit};
  shifts[score] = {.step = std::max(unit, 0)};
  for (const size_t own : {location, score}) {
    const int shift = shifts[own].step;
    const double factor = 1 / std::max(scaled(1, -2 * shift), scaled(variance, 2 * (unit - shift)));
    // How many spreads, or logarithms of the scale, a step of 1 is.
    const double slope = scaled(own == location ? 1 / spread : sigmoid(raw) / scale, shift);
    ridges[own] *= options.ridge ? factor : slope * slope;
    ridges_per_weight[own] *= factor;
  }
}

void Start::limit_ridges(const Observations& data, const double* curvatures) {
  constexpr double kRidgeRows = 10;  // of average curvature, that the ridge may weigh as
  for (size_t score = 0; score < ridges.size(); ++score) {
    const double mean = data.mean({curvatures + (score * data.rows), data.rows});
    ridges[score] *= std::min(1.0, kRidgeRows * mean);
  }
}

}  // namespace weald
