// What every grower does with a node: whether to search it, and what its children inherit.
#pragma once

#include <algorithm>
#include <numeric>

#include "grow/options.h"
#include "grow/pre_tree.h"

namespace weald {

struct PendingNode {
  OpenNode node;
  ParentSlot slot;
};

inline bool may_split(const TreeOptions& options, const OpenNode& node) {
  return node.rows.size >= options.least_split_rows && node.depth < options.max_depth;
}

// `side` is 0 for left and 1 for right. The child's rows begin `offset` after the parent's.
inline OpenNode child_of(const OpenNode& parent, const RankSplit& split, size_t side, size_t offset,
                         size_t size) {
  return {.rows = {.rows = parent.rows.rows + offset,
                   .counts = parent.rows.counts + offset,
                   .size = size,
                   .store = parent.rows.store},
          .key = parent.key.child(side),
          .depth = parent.depth + 1,
          .parent_gain = split.gain,
          .bounds = parent.bounds,
          .knowledge = parent.knowledge};
}

// A constrained split keeps its subtrees either side of the point between its children's values.
// One that only parts missing rows from the rest orders nothing.
inline void narrow_bounds(const SplitOptions& options, const RankSplit& split, OpenNode& left,
                          OpenNode& right) {
  if (options.directions.empty() || options.directions[split.feature] == 0 ||
      split.right == kNoRank)
    return;
  const auto value = [&](const OpenNode& child) {
    const RowSet rows(child.rows);
    if (rows.store.classes != nullptr) return rows.second_class_share();
    return options.criterion.median_leaves ? rows.median(0) : rows.mean(0);
  };
  const double middle =
      std::clamp(std::midpoint(value(left), value(right)), left.bounds.lower, left.bounds.upper);
  const bool rises = options.directions[split.feature] > 0;
  (rises ? left : right).bounds.upper = (rises ? right : left).bounds.lower = middle;
}

}  // namespace weald
