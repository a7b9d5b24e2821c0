// Sends rows down trees. Many walks advance in step and without branches, so that their cache
// misses overlap: many rows of one tree, or, for a handful of rows, many trees of one row.
#pragma once

#include <span>

#include "model/model.h"
#include "model/row_source.h"

namespace weald {

inline constexpr size_t kMostWalks = 256;

// A walk ends at a node. An End is that node's number.
using End = uint32_t;

inline uint32_t leaf_at(const Tree& tree, End end) {
  return end == 0 ? 0 : end - tree.splits[(end - 1) / 2].splits_before((end - 1) % 2);
}

// 0 if a value goes left at a split, and 1 if it goes right.
uint32_t side_of(const Tree& tree, const Split& split, double value);

// Sets ends[i] for the block's row rows[i]. At most kMostWalks rows.
void walk_rows(const Tree& tree, bool categorical, const RowBlock& block, std::span<const uint32_t> rows, End* ends);

// Sets ends[i] for members[i]. At most kMostWalks members.
void walk_trees(std::span<const Member> members, bool categorical, const RowBlock& block, size_t row, End* ends);

}  // namespace weald
