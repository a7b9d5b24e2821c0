#include "boost/user_loss.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

// Retry k divides a step by 2^k, and the last gives it up.
constexpr int kMostRetries = 8;

// By column. `what` names it in messages. Unless `strict`, values need not be finite.
std::vector<double> read_answer(const Table& table, const char* what, const Observations& data,
                                size_t columns, bool strict) {
  if (table.rows != data.rows || table.width() != columns) {
    refuse("the loss function returned ", what, " of shape ", table.rows, " x ", table.width(),
           ", and the right shape is ", data.rows, " x ", columns);
  }
  std::vector<double> values(data.rows * columns);
  for (size_t column = 0; column < columns; ++column)
    read_values(table.columns[column], 0, data.rows, &values[column * data.rows], 1);
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    if (data.weight(i % data.rows) == 0) {
      values[i] = 0;
    } else if (strict) {
      refuse("the loss function returned ", std::isnan(values[i]) ? "NaN" : "infinity",
             " among the ", what, ", in row ", (i % data.rows) + data.first_row);
    }
  }
  return values;
}

// A loss may come in a column for each score, and is then their sum.
std::vector<double> read_losses(const Table& table, const Observations& data, size_t scores,
                                bool strict) {
  std::vector<double> losses =
      read_answer(table, "losses", data, table.width() == scores ? scores : 1, strict);
  for (size_t i = data.rows; i < losses.size(); ++i) losses[i % data.rows] += losses[i];
  losses.resize(data.rows);
  return losses;
}

}  // namespace

UserLossFit::UserLossFit(const BoostRequest& request, Job& job) : booster_(request, true, job) {
  const Observations& data = booster_.data();
  double largest = 0;
  for (size_t i = 0; i < data.values.size(); ++i) {
    if (data.weight(i % data.rows) > 0) largest = std::max(largest, std::abs(data.values[i]));
  }
  if (largest > 0) unit_ = std::clamp(largest, 1e-100, 1.0);
  if (booster_.objective().outputs.classifies()) {
    booster_.start_from(booster_.usual_base_scores());
  } else {
    search_.emplace(booster_.usual_base_scores());
  }
}

const Observations& UserLossFit::asked_rows() const {
  return measured_ ? booster_.evaluation().sets()[measured_->size()].data : booster_.data();
}

// A power of two, large enough for the second difference to stand clear of the loss's rounding.
double UserLossFit::nudge(double score, size_t row) const {
  const double size = std::isfinite(losses_[row]) ? std::abs(losses_[row]) : 0;
  return power_of_two(exponent_above(
      std::max({unit_ * 0x1p-14, std::abs(score) * 0x1p-16, std::sqrt(size) * 0x1p-18})));
}

UserLossFit::Question UserLossFit::question() {
  const Observations& data = asked_rows();
  if (measured_) {
    asked_ = transposed(booster_.evaluation().sets()[measured_->size()].scores, data.rows);
    return {.rows = data.rows, .y = data.values, .scores = asked_};
  }
  if (probe_ == 0) {
    centre_ = booster_.scores();
    for (size_t i = 0; search_ && i < centre_.size(); ++i)
      centre_[i] += search_->constants()[i / data.rows];
    return {.rows = data.rows, .y = data.values, .scores = centre_};
  }
  asked_ = centre_;
  double* moved = &asked_[(probe_ - 1) / 2 * data.rows];
  for (size_t row = 0; row < data.rows; ++row)
    moved[row] += (probe_ % 2 == 1 ? 1 : -1) * nudge(moved[row], row);
  return {.rows = data.rows, .y = data.values, .scores = asked_};
}

// Where a loss is straight, as the absolute error is, the curvature is taken to be that whose
// Newton step would bring the loss to zero.
bool UserLossFit::take_losses(std::vector<double> losses) {
  const size_t rows = losses.size();
  if (probe_ == 0) {
    losses_ = std::move(losses);
    gradients_.resize(centre_.size());
    curvatures_.resize(centre_.size());
  } else if (probe_ % 2 == 1) {
    losses_above_ = std::move(losses);
  } else {
    for (size_t row = 0, i = ((probe_ / 2) - 1) * rows; row < rows; ++row, ++i) {
      const double step = nudge(centre_[i], row);
      const double size = std::abs(losses_[row]);
      const double bend = (losses_above_[row] - losses_[row]) + (losses[row] - losses_[row]);
      const double gradient = (losses_above_[row] - losses[row]) / (2 * step);
      const double noise = 0x1p-48 * (size + std::abs(gradient * centre_[i]));
      gradients_[i] = gradient;
      curvatures_[i] =
          std::abs(bend) > noise || size == 0 ? bend / (step * step) : gradient * gradient / size;
    }
  }
  probe_ = probe_ == 2 * booster_.objective().scores ? 0 : probe_ + 1;
  return probe_ == 0;
}

// A negative curvature would step uphill.
void UserLossFit::take_derivatives(Job& job) {
  for (size_t i = 0; i < curvatures_.size(); ++i) {
    curvatures_[i] = std::abs(curvatures_[i]);
    if (!std::isfinite(curvatures_[i]) || !std::isfinite(gradients_[i]))
      gradients_[i] = std::numeric_limits<double>::quiet_NaN();
  }
  if (search_) {
    search_->step(booster_.data(), gradients_.data(), curvatures_.data());
    if (!search_->done()) return;
    booster_.start_from(search_->constants());
    search_.reset();
  } else if (is_on_trial()) {
    judge_round(job);
  } else {
    grow_round(job);
  }
}

// The derivative of the mean loss along the step of the round on trial, by the latest gradients.
double UserLossFit::slope() const {
  const Observations& data = booster_.data();
  const std::vector<double>& scores = booster_.scores();
  double sum = 0;
  for (size_t first = 0; first < scores.size(); first += data.rows) {
    for (size_t row = 0, i = first; row < data.rows; ++row, ++i)
      sum += data.weight(row) * gradients_[i] * (scores[i] - before_[i]);
  }
  return sum / data.total_weight;
}

// With no curvature at all there is no Newton step.
void UserLossFit::grow_round(Job& job) {
  const size_t rows = booster_.data().rows;
  for (size_t first = 0; first < curvatures_.size(); first += rows) {
    const auto own = std::span(curvatures_).subspan(first, rows);
    if (std::ranges::max(own) == 0) std::ranges::fill(own, 1);
  }
  const Derivatives given{
      .gradients = gradients_.data(), .curvatures = curvatures_.data(), .stride = rows};
  before_ = booster_.scores();
  retries_ = 0;
  Crew crew(job, booster_.threads());
  booster_.grow_round(&given, crew);
  first_slope_ = slope();
}

void UserLossFit::judge_round(Job& job) {
  // The margin lets a step that ends at the minimum stand, whatever the rounding.
  if (retries_ < kMostRetries && !(slope() <= 1e-4 * std::abs(first_slope_))) {
    ++retries_;
    Crew crew(job, booster_.threads());
    booster_.shorten_round(before_, gradients_,
                           retries_ < kMostRetries ? power_of_two(-retries_) : 0, crew);
    return;
  }
  before_.clear();
  booster_.keep_round(job);
  const Evaluation& evaluation = booster_.evaluation();
  if (gives_losses_ == true && !evaluation.metric_was_chosen() && !evaluation.sets().empty()) {
    measured_.emplace();
  } else {
    end_round(evaluation.measure(booster_.model()), job);
  }
}

void UserLossFit::end_round(std::span<const Reading> readings, Job& job) {
  booster_.end_round(readings);
  if (!booster_.done()) grow_round(job);
}

void UserLossFit::answer(const Table& first, const Table& second, Job& job) {
  const bool gives_losses = second.columns.empty();
  if (gives_losses_.value_or(gives_losses) != gives_losses)
    refuse("the loss function must always return losses, or always gradients and hessians");
  gives_losses_ = gives_losses;
  const Observations& data = asked_rows();
  const size_t scores = booster_.objective().scores;
  // A step that goes too far may leave the loss's domain, or overflow it.
  const bool strict = !is_on_trial() || retries_ == kMostRetries;
  if (measured_) {
    measured_->push_back({.value = data.mean(read_losses(first, data, scores, strict))});
    if (measured_->size() < booster_.evaluation().sets().size()) return;
    end_round(*measured_, job);
    measured_.reset();
  } else if (!gives_losses) {
    gradients_ = read_answer(first, "gradients", data, scores, strict);
    curvatures_ = read_answer(second, "hessians", data, scores, strict);
    take_derivatives(job);
  } else if (take_losses(read_losses(first, data, scores, strict))) {
    take_derivatives(job);
  }
}

Model UserLossFit::finish() const {
  Model model = booster_.finish();
  if (gives_losses_ == true && !booster_.evaluation().metric_was_chosen())
    model.boosting.metric = name_of(Loss::kUser);
  return model;
}

}  // namespace weald
