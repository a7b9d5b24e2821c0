// Out-of-bag permutation importance (Breiman, 2001).
#pragma once

#include <string>
#include <vector>

#include "model/model.h"
#include "support/job.h"

namespace weald {

// For each predictor: how much a tree's error on its out-of-bag rows grows when that predictor is
// shuffled among them. The mean over trees, and its standard error. Where some rows are drawn more
// often than others, every row still counts equally.
struct PermutationImportance {
  std::vector<double> mean;
  std::vector<double> standard_error;
  std::string bias;  // if that cannot be done: why both are NaN
};

PermutationImportance permutation_importance(const Model& model, const Table& x,
                                             const Target& target, Job& job);

}  // namespace weald
