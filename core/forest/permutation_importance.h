// Out-of-bag permutation importance (Breiman, 2001).
#pragma once

#include <vector>

#include "model/model.h"
#include "support/job.h"

namespace weald {

// For each predictor: how much a tree's error on its out-of-bag rows grows when that predictor is
// shuffled among them. The mean over trees, and its standard error.
struct PermutationImportance {
  std::vector<double> mean;
  std::vector<double> standard_error;
};

PermutationImportance permutation_importance(const Model& model, const Table& x,
                                             const Target& target, Job& job);

}  // namespace weald
