// Where boosting starts: the best constant for each raw score.
#pragma once

#include <span>
#include <vector>

#include "boost/objective.h"

namespace weald {

// Finds, for each score, the constant at which the mean gradient vanishes. Newton's steps are kept
// within a reach that grows, and between the points already known to lie either side.
class ConstantSearch {
 public:
  explicit ConstantSearch(std::vector<double> guesses);

  const std::vector<double>& constants() const { return constants_; }
  bool done() const { return steps_left_ == 0; }
  // Takes the derivatives at constants(), as scores x rows.
  void step(const Observations& data, const double* gradients, const double* curvatures);

 private:
  struct Bracket {
    double lower;
    double upper;
    double reach;
  };

  std::vector<double> constants_;
  std::vector<Bracket> brackets_;
  int steps_left_ = 60;
};

struct Start {
  // `offsets` is scores x rows. A user's loss on numbers gets zeros, for a ConstantSearch to
  // improve.
  Start(const Objective& objective, const Observations& data, std::span<const double> offsets);

  std::vector<double> base_scores;
  // Multiplies the ridge terms. A likelihood's curvatures fall with the square of the response's
  // spread, and a fixed ridge would swamp them.
  std::vector<double> ridge_factors;
  // The most that one round may move a score. Where curvature vanishes, Newton's step has no bound.
  std::vector<double> step_limits;
};

}  // namespace weald
