// A fit whose loss is a host's function. The core never calls it: the host asks what the fit wants
// to know, evaluates the function there, and answers, until the fit is done.
//
// Nothing is known of how its curvature changes, so each round is on trial until the derivatives at
// the new scores come, which the next round needs anyway. A convex loss that still falls at the end
// of a step fell all the way. Otherwise the step is shortened, and tried again.
#pragma once

#include <optional>
#include <vector>

#include "boost/booster.h"

namespace weald {

class UserLossFit {
 public:
  // The function's arguments, each stored by column. They last until the next answer.
  struct Question {
    size_t rows;
    std::span<const double> y;  // responses, or positions among the classes
    std::span<const double> scores;
  };

  // The request must outlive it.
  UserLossFit(const BoostRequest& request, Job& job);

  bool done() const { return booster_.done() && !is_evaluating() && !is_on_trial(); }
  size_t rounds() const { return booster_.model().rounds(); }
  Question question();
  // Gradients and hessians, or each row's loss and a table with no columns.
  void answer(const Table& first, const Table& second, Job& job);
  Model finish() const;

 private:
  bool is_evaluating() const { return measured_.has_value(); }
  bool is_on_trial() const { return !before_.empty(); }
  const Observations& asked_rows() const;
  double nudge(double score, size_t row) const;
  // Returns whether the derivatives are now complete.
  bool take_losses(std::vector<double> losses);
  void take_derivatives(Job& job);
  double slope() const;
  void grow_round(Job& job);
  void judge_round(Job& job);
  void end_round(std::span<const Reading> readings, Job& job);

  Booster booster_;
  std::optional<ConstantSearch> search_;  // until the base scores are known
  std::optional<bool> gives_losses_;      // known from the first answer
  std::vector<double> asked_;
  double unit_ = 1;  // or the size of y if that is less, so that a nudge does not blur a kink
  // Differences need the losses at the scores (probe 0), and then above and below each in turn.
  size_t probe_ = 0;
  std::vector<double> centre_;  // the scores
  std::vector<double> losses_;
  std::vector<double> losses_above_;
  std::vector<double> gradients_;
  std::vector<double> curvatures_;
  std::vector<double> before_;  // the scores without the round on trial
  double first_slope_ = 0;      // its slope() at those scores
  int retries_ = 0;
  std::optional<std::vector<Reading>> measured_;  // the evaluation sets' mean losses so far
};

}  // namespace weald
