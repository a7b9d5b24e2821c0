// What is being minimised: the loss, the raw scores that it needs, and how it judges a split.
// docs/boosting.md has the formulas.
#pragma once

#include <string>
#include <vector>

#include "boost/observations.h"
#include "model/boosting.h"
#include "support/settings.h"

namespace weald {

enum class Loss : uint8_t {
  kSquaredError,
  kLogLoss,
  kPoisson,
  kGamma,
  kTweedie,
  kAbsoluteError,
  kQuantile,
  kGaussian,
  kLogistic,
  kCredibilityVariance,
  kCredibilityStd,
  kUser
};

const char* name_of(Loss loss);

enum class GainKind : uint8_t { kNewton, kAbsolute, kCredibilityVariance, kCredibilityStd };

struct Objective {
  // `is_users` says that a host supplies the derivatives, in place of the setting loss.
  Objective(SettingsReader& reader, const Outputs& task, bool is_users);

  // Not for softmax, where outputs differ in size.
  size_t scores_per_output() const { return scores / outputs.count; }
  size_t output_of(size_t score) const { return score / scores_per_output(); }
  bool is_scale(size_t score) const { return link == Link::kLocationScale && score % 2 == 1; }
  double level_of(size_t score) const { return levels[score % levels.size()]; }
  // Whether a step of d can multiply a row's curvature by exp |d|, and no more.
  bool is_exponential() const {
    return link == Link::kExp || link == Link::kLogistic || link == Link::kSoftmax;
  }
  // Whether a row has a second number for each score: its curvature, or its squared residual.
  bool is_curved() const { return loss != Loss::kSquaredError && gain != GainKind::kAbsolute; }

  Outputs outputs;
  Loss loss;
  Link link = Link::kIdentity;
  GainKind gain = GainKind::kNewton;
  size_t scores;
  std::vector<double> levels = {0.5};  // of the quantiles
  double tweedie_power = 1.5;
};

// Refuses a response that `loss` is not defined for. `role` is "loss" or "metric".
void check_domain(Loss loss, const char* role, const Objective& objective,
                  const Observations& data);

}  // namespace weald
