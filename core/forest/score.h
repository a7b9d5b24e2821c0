#pragma once

#include <span>

#include "frame/target.h"

namespace weald {

// The share of rows with every class right, or R^2 averaged over the outputs. Rows whose prediction
// is NaN are left out; if all are, so is the score.
double score(const Target& target, std::span<const double> predictions);

}  // namespace weald
