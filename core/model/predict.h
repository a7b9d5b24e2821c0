// Predictions. Leaf values are added in tree order, so no result depends on the threads or on which
// other rows are scored alongside.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "model/visit_leaves.h"

namespace weald {

// Adds `factor` times a leaf's value to one row of a prediction.
inline void add_leaf_value(const Model& model, const Tree& tree, uint32_t leaf, double factor,
                           double* row) {
  if (model.one_response()) {
    *row += tree.leaf_values[leaf] * factor;
  } else {
    tree.for_each_entry(leaf,
                        [&](uint32_t column, double value) { row[column] += value * factor; });
  }
}

// The same for each row that arrived. `sums` has Model::leaf_width() columns for all rows.
void add_leaf_values(const Model& model, const Arrivals& arrivals, double factor, double* sums);

// The same for all rows and some trees, in order, by whichever walk suits them.
void add_trees(const Model& model, std::span<const Member> members, const RowSource& source,
               double factor, std::span<double> sums, Job& job);

// Sums of leaf values near the largest double overflow unless they are first multiplied by this.
inline constexpr double kHeadroom = 0x1p-32;

// Replaces each infinite mean by that of careful(), which is called only if there is one.
template <class Careful>
void mend_overflow(std::vector<double>& means, const Careful& careful) {
  if (std::ranges::none_of(means, [](double mean) { return std::isinf(mean); })) return;
  std::ranges::transform(means, careful(), means.begin(), [](double plain, double safe) {
    return std::isinf(plain) ? safe : plain;
  });
}

// Rows x Model::prediction_width(): responses, or class probabilities.
std::vector<double> predict(const Model& model, const Table& table, Job& job);

// Rows x outputs: the position of the most probable class, and the first of them on a tie.
std::vector<int64_t> likeliest_classes(const Outputs& outputs,
                                       std::span<const double> probabilities);

// The same for a forest and a table, without holding all the rows' probabilities at once.
std::vector<int64_t> classify(const Model& model, const Table& table, Job& job);

// Rows x trees: the number of the node that the row ends in.
std::vector<int64_t> apply(const Model& model, const Table& table, Job& job);

}  // namespace weald
