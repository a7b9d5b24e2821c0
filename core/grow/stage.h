// Chooses where a node reads its data. A large node streams through the frame's columns. Once its
// rows are few and scattered, each read would miss both the cache and the TLB, so the rows are
// copied side by side, and the whole subtree reads that copy.
#pragma once

#include "sampling/node_rows.h"

namespace weald {

class Stage {
 public:
  Stage(const Frame& frame, size_t outputs, size_t candidates);

  // May renumber the node's rows and point it at another store, which its descendants inherit. That
  // ends the life of the last copy, so nodes must be visited depth first.
  void enter(NodeRows& node) {
    if (node.store->by_row == nullptr && node.size <= most_rows_) move_in(node);
  }
  // For a single search, which a copy would not repay.
  void view(NodeRows& node);

 private:
  void move_in(NodeRows& node);

  const Frame& frame_;
  size_t outputs_;
  size_t most_rows_;
  bool copies_;
  RowStore by_row_{};
  Buffer<uint8_t> ranks_;
  Buffer<double> responses_;
  Buffer<uint32_t> classes_;
  Buffer<double> weights_;
  Buffer<uint32_t> originals_;
};

}  // namespace weald
