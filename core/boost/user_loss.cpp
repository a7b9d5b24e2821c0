#include "boost/user_loss.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

// By column. `what` names it in messages.
std::vector<double> read_answer(const Table& table, const char* what, const Observations& data,
                                size_t columns) {
  if (table.rows != data.rows || table.width() != columns) {
    refuse("the loss function returned ", what, " of shape ", table.rows, " x ", table.width(),
           ", and the right shape is ", data.rows, " x ", columns);
  }
  std::vector<double> values(data.rows * columns);
  for (size_t column = 0; column < columns; ++column)
    read_values(table.columns[column], 0, data.rows, &values[column * data.rows], 1);
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    if (data.weight(i % data.rows) > 0) {
      refuse("the loss function returned ", std::isnan(values[i]) ? "NaN" : "infinity",
             " among the ", what, ", in row ", (i % data.rows) + data.first_row);
    }
    values[i] = 0;
  }
  return values;
}

// A loss may come in a column for each score, and is then their sum.
std::vector<double> read_losses(const Table& table, const Observations& data, size_t scores) {
  std::vector<double> losses =
      read_answer(table, "losses", data, table.width() == scores ? scores : 1);
  for (size_t i = data.rows; i < losses.size(); ++i) losses[i % data.rows] += losses[i];
  losses.resize(data.rows);
  return losses;
}

}  // namespace

UserLossFit::UserLossFit(const BoostRequest& request, Job& job) : booster_(request, true, job) {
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
  return power_of_two(exponent_above(
      std::max({0x1p-14, std::abs(score) * 0x1p-16, std::sqrt(std::abs(losses_[row])) * 0x1p-18})));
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

// A negative curvature would step uphill, and with none at all there is no Newton step.
void UserLossFit::take_derivatives(Job& job) {
  const Observations& data = booster_.data();
  for (double& curvature : curvatures_) curvature = std::abs(curvature);
  if (search_) {
    search_->step(data, gradients_.data(), curvatures_.data());
    if (!search_->done()) return;
    booster_.start_from(search_->constants());
    search_.reset();
    return;
  }
  for (size_t first = 0; first < curvatures_.size(); first += data.rows) {
    const auto own = std::span(curvatures_).subspan(first, data.rows);
    if (std::ranges::max(own) == 0) std::ranges::fill(own, 1);
  }
  const Derivatives given{
      .gradients = gradients_.data(), .curvatures = curvatures_.data(), .stride = data.rows};
  Crew crew(job, booster_.threads());
  booster_.add_round(&given, crew, job);
  const Evaluation& evaluation = booster_.evaluation();
  if (gives_losses_ == true && !evaluation.metric_was_chosen() && !evaluation.sets().empty()) {
    measured_.emplace();
  } else {
    booster_.end_round(evaluation.measure(booster_.model()));
  }
}

void UserLossFit::answer(const Table& first, const Table& second, Job& job) {
  const bool gives_losses = second.columns.empty();
  if (gives_losses_.value_or(gives_losses) != gives_losses)
    refuse("the loss function must always return losses, or always gradients and hessians");
  gives_losses_ = gives_losses;
  const Observations& data = asked_rows();
  const size_t scores = booster_.objective().scores;
  if (measured_) {
    measured_->push_back(data.mean(read_losses(first, data, scores)));
    if (measured_->size() < booster_.evaluation().sets().size()) return;
    booster_.end_round(*measured_);
    measured_.reset();
  } else if (!gives_losses) {
    gradients_ = read_answer(first, "gradients", data, scores);
    curvatures_ = read_answer(second, "hessians", data, scores);
    take_derivatives(job);
  } else if (take_losses(read_losses(first, data, scores))) {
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
