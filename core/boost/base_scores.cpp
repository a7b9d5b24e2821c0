#include "boost/base_scores.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "boost/boost_kernels.h"
#include "support/error.h"
#include "support/exponential.h"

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

std::vector<double> refine(const Objective& objective, const Observations& data,
                           std::span<const double> offsets, std::vector<double> guesses) {
  std::vector<double> scores(offsets.size());
  std::vector<double> gradients(offsets.size());
  std::vector<double> curvatures(offsets.size());
  ConstantSearch search(std::move(guesses));
  while (!search.done()) {
    for (size_t i = 0; i < scores.size(); ++i)
      scores[i] = offsets[i] + search.constants()[i / data.rows];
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

Start::Start(const Objective& objective, const Observations& data, std::span<const double> offsets)
    : base_scores(objective.scores),
      ridge_factors(objective.scores, 1),
      step_limits(objective.scores, kInfinity) {
  const Link link = objective.link;
  const auto offsets_of = [&](size_t score) {
    return offsets.subspan(score * data.rows, data.rows);
  };
  if (link == Link::kSoftmax || link == Link::kLogistic || link == Link::kExp) {
    std::ranges::fill(step_limits, link == Link::kExp ? 5 : 15);
    if (link == Link::kSoftmax) base_scores = log_class_shares(objective.outputs, data);
    for (size_t score = 0; link != Link::kSoftmax && score < objective.scores; ++score)
      base_scores[score] = linked_mean(objective, data, score);
    if (std::ranges::count(offsets, 0.0) == std::ssize(offsets)) return;
    for (size_t score = 0; score < objective.scores; ++score)
      base_scores[score] -= data.mean(offsets_of(score));
    if (link != Link::kSoftmax && objective.loss != Loss::kUser)
      base_scores = refine(objective, data, offsets, base_scores);
    return;
  }
  if (objective.loss == Loss::kUser) return;

  std::vector<uint32_t> weighty;
  for (uint32_t row = 0; objective.gain == GainKind::kAbsolute && row < data.rows; ++row) {
    if (data.weight(row) > 0) weighty.push_back(row);
  }
  for (size_t score = 0; score < objective.scores; ++score) {
    const size_t output = objective.output_of(score);
    const size_t location = objective.is_scale(score) ? score - 1 : score;
    const auto residual = [&](size_t row) {
      return data.column(output)[row] - offsets_of(location)[row];
    };
    if (objective.gain == GainKind::kAbsolute) {
      base_scores[score] = QuantileFinder(data).of_residuals(output, offsets_of(score).data(),
                                                             weighty, objective.level_of(score));
    } else if (!objective.is_scale(score)) {
      base_scores[score] = mean_of(data, residual);
    } else {
      const double variance = mean_of(data, [&](size_t row) {
        const double error = residual(row) - base_scores[location];
        return error * error;
      });
      const double spread = std::max(std::sqrt(variance), 1e-100);
      const double scale = objective.loss == Loss::kGaussian
                               ? spread
                               : spread * std::numbers::sqrt3 / std::numbers::pi;
      base_scores[score] = inverse_softplus(scale) - data.mean(offsets_of(score));
      ridge_factors[location] = ridge_factors[score] = 1 / std::max(1.0, variance);
      step_limits[score] = 5 * std::max(1.0, scale);
    }
  }
}

}  // namespace weald
