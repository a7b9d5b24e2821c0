// Sends rows down trees. Many walks advance in step, so that their cache misses overlap: many rows
// of one tree, in vectors, or, for a handful of rows, many trees of one row.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "model/model.h"
#include "model/row_source.h"

namespace weald {

inline constexpr size_t kMostWalks = 512;
inline constexpr size_t kWalkPadding = 8;

// 0 if a value goes left at a split, and 1 if it goes right.
inline uint32_t side_of(const Tree& tree, const Split& split, double value) {
  return split.side_of(value, tree.levels.data());
}

// Walks up to kMostWalks `rows` of a block. They come back in another order, with the numbers of
// the nodes that they end in. Both arrays need kWalkPadding spare entries.
using WalkRows = void(const Tree& tree, const RowBlock& block, size_t count, uint32_t* rows,
                      uint32_t* nodes);
WalkRows* row_walker(bool categorical, bool is_float);

// The same, but a row stops at the first split that never saw its value.
WalkRows walk_rows_while_seen;

// Sets nodes[i] to where one row ends in members[i]. At most kMostWalks members.
void walk_trees(std::span<const Member> members, const RowBlock& block, size_t row,
                uint32_t* nodes);

}  // namespace weald
