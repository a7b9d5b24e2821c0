#pragma once

#include <vector>

#include "model/model.h"

namespace weald {

// Each predictor's share of a tree's gain, averaged over the trees that gained anything. All zero
// if none did. In a boosted model, its share of all the trees' gain.
std::vector<double> impurity_importance(const Model& model);

// Each predictor's fall in weighted impurity, as a mean over trees.
std::vector<double> mean_gains(const Model& model);

}  // namespace weald
