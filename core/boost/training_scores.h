// Keeps the training rows' raw scores up to date, from their bins.
#pragma once

#include "boost/binned_rows.h"
#include "boost/crew.h"
#include "model/tree.h"

namespace weald {

// Adds each row's leaf to `scores`, which is `width` x rows.
void add_to_training_scores(const BinnedRows& binned, const Tree& tree, size_t width,
                            double* scores, Crew& crew);

// The leaf of each row.
std::vector<uint32_t> training_leaves(const BinnedRows& binned, Tree tree, Crew& crew);

}  // namespace weald
