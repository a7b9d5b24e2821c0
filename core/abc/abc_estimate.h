// Parameter estimation (Raynal, Marin, Pudlo, Ribatet, Robert and Estoup, 2019). A regression
// forest's weights on the simulations stand for the posterior distribution.
#pragma once

#include <vector>

#include "abc/abc_axes.h"
#include "abc/abc_errors.h"
#include "abc/abc_parameters.h"

namespace weald::abc {

struct EstimateRequest {
  Table stats;
  Table parameters;
  Table observed;
  Labels expressions;  // as evaluate_parameters takes them
  Vector levels;
  Settings settings;
};

struct Estimate {
  Parameter parameter;
  Vector mean;  // these four are by observation
  Vector median;
  Vector variance;
  Vector quantiles;  // x levels
  ForestWeights weights;
  Labels names;  // of the columns
  Scores pls;
  Vector pls_explained;
  Vector pls_weights;
  // These need whole trees, and are empty without the setting `errors`.
  Errors errors;
  Vector importance;
  Vector oob_curve;
  Vector oob_means;
};

struct Estimates {
  std::vector<Estimate> each;
  Vector covariance;    // observations x parameters x parameters, if asked for
  std::string warning;  // of observations far from all simulations, or empty
};

// Each parameter gets what it would get alone. The job advances once for each tree of each forest.
Estimates estimate_parameters(const EstimateRequest& request, Job& job);

}  // namespace weald::abc
