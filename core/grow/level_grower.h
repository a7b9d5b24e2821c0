// Grows a tree many nodes at a time: level by level, or best first if its leaves are limited. A
// Proposer finds the splits, and this applies them, so every kind of search runs the same loop.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "grow/children.h"

namespace weald {

// One step of that loop, in two halves. In between, the caller fills in a proposal for each node.
class Level {
 public:
  Level(const TreeOptions& options, Job& job) : options_(options), job_(job) {}

  // Keeps the nodes that may split, and makes leaves of the others.
  void open(std::span<const PendingNode> nodes, Growth& growth);
  std::span<OpenNode> nodes() { return nodes_; }
  std::span<Proposal> proposals() { return std::span(proposals_).first(nodes_.size()); }
  // Returns the children, left then right. `divided` is called as Proposer::divided is.
  std::vector<PendingNode> apply(Growth& growth, const std::function<void(NodeRows)>& divided);

 private:
  const TreeOptions& options_;
  Job& job_;
  std::vector<OpenNode> nodes_;
  std::vector<ParentSlot> slots_;
  size_t rows_ = 0;
  std::vector<Proposal> proposals_;
  std::vector<Buffer<uint32_t>> spares_;  // for each worker
};

class LevelGrower {
 public:
  LevelGrower(const TreeOptions& options, Proposer& proposer, Job& job)
      : options_(options), proposer_(proposer), level_(options, job) {}

  // Returns the nodes of at most `handed_rows` rows, which it leaves for the caller to grow.
  std::vector<PendingNode> grow_by_level(const OpenNode& root, size_t handed_rows, Growth& growth);
  // Returns, for each split, whether it is to be collapsed: found, but never its turn.
  std::vector<bool> grow_best_first(const OpenNode& root, Growth& growth);

 private:
  // Makes each node a leaf or a split, and returns the children, left then right.
  std::vector<PendingNode> expand(std::span<const PendingNode> nodes, Growth& growth);

  const TreeOptions& options_;
  Proposer& proposer_;
  Level level_;
};

}  // namespace weald
