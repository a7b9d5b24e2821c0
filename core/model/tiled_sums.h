// Adds up many shallow trees for many rows. A tile of rows is turned into integer keys once, and
// then passes every tree without a branch: each walk takes as many steps as the tree is deep, and
// an oblivious tree needs no walk, since a row's sides spell its leaf's number.
#pragma once

#include <span>

#include "model/model.h"
#include "model/row_source.h"
#include "support/job.h"

namespace weald {

// Whether the trees are shallow enough, and the rows many enough, to repay preparing them.
bool suits_tiles(const Model& model, std::span<const Member> members, size_t rows);

// `sums` is rows x Model::leaf_width(). The trees are added in order.
void add_by_tiles(const Model& model, std::span<const Member> members, const RowSource& source,
                  std::span<double> sums, Job& job);

}  // namespace weald
