// Grows a tree many nodes at a time: level by level, or best first if its leaves are limited. A
// Proposer finds the splits, and this applies them, so every kind of search runs the same loop.
#pragma once

#include <span>
#include <vector>

#include "grow/children.h"

namespace weald {

class LevelGrower {
 public:
  LevelGrower(const TreeOptions& options, Proposer& proposer, Job& job)
      : options_(options), proposer_(proposer), job_(job) {}

  // Returns the nodes of at most `handed_rows` rows, which it leaves for the caller to grow.
  std::vector<PendingNode> grow_by_level(const OpenNode& root, size_t handed_rows, Growth& growth);
  // Returns, for each split, whether it is to be collapsed: found, but never its turn.
  std::vector<bool> grow_best_first(const OpenNode& root, Growth& growth);

 private:
  // Makes each node a leaf or a split, and returns the children, left then right.
  std::vector<PendingNode> expand(std::span<const PendingNode> nodes, Growth& growth);

  const TreeOptions& options_;
  Proposer& proposer_;
  Job& job_;
  std::vector<Proposal> proposals_;
  std::vector<Buffer<uint32_t>> spares_;  // for each worker
};

}  // namespace weald
