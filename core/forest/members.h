// Makes models out of other models' trees.
#pragma once

#include <span>

#include "model/model.h"

namespace weald {

// One tree, as a model of kind "decision_tree".
Model single_tree(const Model& model, size_t member);

// All the trees, in order, under the first model's settings. The models must have the same
// predictors and classes, but may have met different levels. Out-of-bag results are dropped, and
// keep_leaves stays on only if it was on for all.
Model merge(std::span<const Model* const> models);

}  // namespace weald
