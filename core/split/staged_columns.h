// One tree's copy of the run-length columns, restaged lazily.
//
// Every row has a position, and a node is a stretch of positions. A column is cut into segments,
// each of which holds, in rank order, the rows of one stretch. When a node needs a column, the
// segment that holds the node is stably partitioned at the node's two ends. A column that no node
// asks for is never touched, however many levels pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sampling/node_rows.h"
#include "split/rank_list.h"

namespace weald {

class StagedColumns {
 public:
  explicit StagedColumns(const Frame& frame, const RunColumns& runs);

  void begin_tree(NodeRows root);
  uint32_t position_of(const NodeRows& node) const {
    return static_cast<uint32_t>(node.rows - root_.rows);
  }
  void update_positions(NodeRows node);

  // In wide data a restage is mostly cache misses. Name each column as `far`, and later as `near`.
  // A column's boundaries are read only if this thread is `alone`: another might be changing them.
  void prefetch(size_t far, size_t near, bool alone) const {
    __builtin_prefetch(&boundaries_[far]);
    __builtin_prefetch(&runs_.firsts[far]);
    const RankEntry* entries = entries_.data() + runs_.firsts[near];
    for (size_t i = 0; i < std::min<size_t>(runs_.columns[near].size, 48); i += 8)
      __builtin_prefetch(entries + i);
    if (alone && !boundaries_[near].empty()) {
      __builtin_prefetch(boundaries_[near].data());
      __builtin_prefetch(boundaries_[near].data() + boundaries_[near].size());
      return;
    }
    __builtin_prefetch(runs_.columns[near].rows);
    __builtin_prefetch(runs_.columns[near].runs);
  }

  // Makes segments start at each of `positions`, which ascend. Threads may work on different
  // columns.
  void restage(size_t feature, std::span<const uint32_t> positions, Buffer<RankEntry>& spare);
  // The node's ends must have been restaged.
  RankList list(size_t feature, const NodeRows& node) const;

 private:
  struct Boundary {
    uint32_t position;
    uint32_t entry;
  };

  void partition(RankEntry* entries, uint32_t first, uint32_t end,
                 std::span<const uint32_t> positions, Boundary* out, RankEntry* spare) const;

  const RunColumns& runs_;
  NodeRows root_{};
  std::vector<uint32_t> positions_;  // by row; kNoRank if it is out of bag
  Buffer<RankEntry> entries_;
  ByColumn<std::vector<Boundary>> boundaries_;  // none until the column is first needed
};

}  // namespace weald
