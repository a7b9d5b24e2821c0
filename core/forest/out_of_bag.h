// Judges a forest on its training rows, each by the trees that never drew it.
#pragma once

#include <functional>
#include <vector>

#include "model/visit_leaves.h"

namespace weald {

// Refuses unless every tree was bagged from a table of that many rows.
void check_bags_match(const Model& model, size_t rows);
// Refuses unless every tree was fitted on this target.
void check_training_rows(const Model& model, const Target& target);

// Calls use(i, counts) with the bag of each members[i], from several threads.
void redraw_bags(std::span<const Member> members, Job& job,
                 const std::function<void(size_t, const std::vector<uint32_t>&)>& use);
// The bags of some of the model's members, which must be of that many rows.
RowMasks bag_masks(const Model& model, std::span<const Member> members, size_t rows, Job& job);

// For each tree, the rows that it drew, ascending and with repeats.
std::vector<std::vector<int64_t>> drawn_rows(const Model& model, Job& job);

// The mean of row_error over the rows left out so far, as each tree is added.
std::vector<double> out_of_bag_curve(const Model& model, const Table& x, const Target& target,
                                     Job& job);

OutOfBag score_out_of_bag(const Model& model, const Table& x, const Target& target, Job& job);

}  // namespace weald
