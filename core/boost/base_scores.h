// Where boosting starts: the best constant for each raw score, and the units that its steps are
// regularised in.
#pragma once

#include <span>
#include <vector>

#include "boost/boost_options.h"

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

// So that their squares stay in range, a score's derivatives are taken in units in which a step is
// 2^step times too small, and a gain 2^gain times.
struct ScoreShift {
  int step = 0;
  int gain = 0;
};

struct Start {
  // `offsets` is scores x rows. A user's loss on numbers gets zeros, for a ConstantSearch to
  // improve.
  Start(const Objective& objective, const Observations& data, const BoostOptions& options,
        std::span<const double> offsets);

  // The default ridge must not swamp a user's loss, whose units show only in its first curvatures.
  void limit_ridges(const Observations& data, const double* curvatures);

  std::vector<double> base_scores;
  std::vector<ScoreShift> shifts;
  // L2, over 2^Observations::weight_exponent, and lambda, both in the units of the curvatures.
  std::vector<double> ridges;
  std::vector<double> ridges_per_weight;
  // The most that one round may move a score. Where curvature vanishes, Newton's step has no bound.
  std::vector<double> step_limits;

 private:
  void start_linked(const Objective& objective, const Observations& data,
                    std::span<const double> offsets);
  void start_scale(const Objective& objective, const Observations& data,
                   const BoostOptions& options, std::span<const double> offsets, size_t score);
};

}  // namespace weald
