// How wrong a parameter's estimates are on simulations that were out of bag: on all of them alike
// (global, or prior, errors) and weighted as for each observation (local, or posterior, errors).
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "abc/abc_matrix.h"
#include "forest/neighbours.h"

namespace weald::abc {

inline constexpr std::array<double, 3> kErrorLevels = {0.05, 0.5, 0.95};

// By simulation, and NaN for one that has no such estimate.
struct OutOfBagEstimates {
  Vector means;
  std::array<Vector, kErrorLevels.size()> quantiles;
};

// A measure is NaN if none of the rows that it weighs has an estimate.
struct Errors {
  std::vector<std::pair<std::string, double>> global;
  std::vector<std::pair<std::string, Vector>> local;  // for each observation
};

// `weights` has each observation's neighbours.
Errors measure_errors(const Vector& values, const OutOfBagEstimates& estimates,
                      const std::vector<std::vector<Neighbour>>& weights);

// The weighted mean of the terms that are not NaN.
double weighted_mean(const Vector& terms, std::span<const Neighbour> neighbours);

}  // namespace weald::abc
