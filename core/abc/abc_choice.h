// Model choice (Pudlo, Marin, Estoup, Cornuet, Gautier and Robert, 2016). A classification forest
// chooses, and a regression forest on its out-of-bag mistakes says how likely it is to be right.
#pragma once

#include <vector>

#include "abc/abc_axes.h"
#include "support/settings.h"

namespace weald::abc {

struct ChoiceRequest {
  Table stats;
  Table models;  // one column with labels
  Table observed;
  std::vector<Labels> groups;  // of models, to be chosen between in their place; or none
  Settings settings;
};

// Where there are groups, "model" means group. Ties go to the first model.
struct Choice {
  size_t model_count = 0;
  std::vector<int32_t> selected;
  std::vector<int32_t> votes;  // observations x models
  Vector posterior_probability;
  // Observations x models, if asked for: how often, near the observation, the model that ranks as
  // this one does in the votes is the true one.
  Vector model_probabilities;
  double prior_error = 0;
  std::vector<int32_t> confusion;  // true models x chosen models, of the rows ever out of bag
  Vector oob_curve;
  Labels names;  // of the columns
  Vector importance;
  Scores lda;
  std::vector<int32_t> simulated_models;  // of the simulations that were used
  std::string warning;                    // of observations far from all simulations, or empty
};

// The job advances once for each tree of each forest.
Choice choose_model(const ChoiceRequest& request, Job& job);

}  // namespace weald::abc
