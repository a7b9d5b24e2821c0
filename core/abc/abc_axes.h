// Linear combinations of the statistics, which give the trees directions that no one of them has:
// linear discriminant analysis for model choice, and partial least squares for a parameter.
#pragma once

#include <algorithm>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "abc/abc_columns.h"
#include "abc/abc_folds.h"
#include "abc/abc_matrix.h"

namespace weald::abc {

// An axis is the sum, over the statistics, of (value - centre) * weight. Each fold has its own
// weights, from the other folds. They share the centres, or a fold's scores would be shifted
// against its own labels.
struct Axes {
  // Those that every fold has.
  size_t count() const {
    return std::ranges::min(weights | std::views::transform(std::ranges::size));
  }

  Vector centres;
  std::array<std::vector<Vector>, kFolds> weights;  // for each fold and axis
};

// At most one fewer than the classes that have rows, each of variance 1 within the classes.
Axes discriminant_axes(const Table& stats, std::span<const uint32_t> classes, const Folds& folds,
                       Job& job);

// The last two, and the number of axes, come from a fit on all the simulations.
struct LeastSquaresAxes {
  Axes axes;
  Vector explained;      // the share of the parameter's variance that the first 1, 2, ... explain
  Vector first_weights;  // of the standardised statistics, with absolute values that sum to 1
};

// For each column of `parameters`: the first axis, and those after it that keep what is explained
// within `share` of what all would explain. A share of 0 stops at the elbow of that curve instead.
std::vector<LeastSquaresAxes> least_squares_axes(const Table& stats, const Table& parameters,
                                                 double share, const Folds& folds, Job& job);

// Where the simulations and the observations lie on some axes.
struct Scores {
  std::vector<size_t> positions;  // of each axis among the columns
  Vector simulated;               // rows x axes
  Vector observed;
};
// Adds a column for each axis, named by `prefix` and its number. `folds` are the simulations'.
Scores add_axes(Columns& columns, const Axes& axes, const Folds& folds, const std::string& prefix,
                Job& job);

}  // namespace weald::abc
