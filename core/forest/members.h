// Makes models out of other models' trees.
#pragma once

#include <span>

#include "model/model.h"

namespace weald {

// One tree, as a model of kind "decision_tree".
Model single_tree(const Model& model, size_t member);

// The same trees, without their leaves' members.
Model without_leaves(Model model);

// All the trees, in order, under the first model's settings. The models must have the same
// predictors and classes, but may have met different levels. Out-of-bag results are dropped.
Model merge(std::span<const Model* const> models);

}  // namespace weald
