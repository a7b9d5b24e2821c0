// Judges a forest on its training rows, each by the trees that never drew it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/visit_leaves.h"

namespace weald {

// Refuses unless every tree was bagged from these rows, in this order.
void check_training_x(const Model& model, const Table& x);
// Refuses unless every tree was bagged from rows with this target.
void check_training_y(const Model& model, const Target& target);

// Calls use(i, counts) with the bag of each members[i], from several threads.
void redraw_bags(std::span<const Member> members, Job& job,
                 const std::function<void(size_t, const std::vector<uint32_t>&)>& use);
// The bags of some members, which must be of that many rows.
RowMasks bag_masks(std::span<const Member> members, size_t rows, Job& job);

// For each tree, the rows that it drew, ascending and with repeats.
std::vector<std::vector<int64_t>> drawn_rows(const Model& model, Job& job);

// The mean of row_error over the rows left out so far, as each tree is added. It is NaN for as long
// as the other rows would bias it.
struct OutOfBagCurve {
  std::vector<double> errors;
  std::string bias;  // why, if that is so to the end
};
OutOfBagCurve out_of_bag_curve(const Model& model, const Table& x, const Target& target, Job& job);

OutOfBag score_out_of_bag(const Model& model, const Table& x, const Target& target, Job& job);

}  // namespace weald
