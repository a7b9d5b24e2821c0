// Grows trees level by level on all workers at once. Every worker has all the labels and applies
// every split, so all know which rows each node holds; only the search is divided among them.
// Several trees grow side by side, and share each round of messages.
#pragma once

#include <deque>
#include <vector>

#include "cluster/cluster_network.h"
#include "grow/grow_trees.h"
#include "grow/level_grower.h"
#include "grow/root_rows.h"

namespace weald::cluster {

struct GrowingTree {
  GrowingTree(const Recipe& recipe, Job& job) : rows(recipe.target), level(recipe.options, job) {}

  size_t index = 0;  // the worker that keeps this number finishes the tree
  RootRows rows;
  OpenNode root{};
  Growth growth;
  Level level;
  std::vector<PendingNode> pending;
  std::vector<PendingNode> handed;
};
using GrowingTrees = std::deque<GrowingTree>;

// One worker's part of a search. All workers make the same calls, in the same order.
class JointSearch {
 public:
  virtual ~JointSearch() = default;

  // Roughly, and the same on every worker: the memory that one growing tree takes.
  virtual size_t tree_bytes() const = 0;
  // Sets the scale of each tree.
  virtual void begin(GrowingTrees& trees) = 0;
  // Fills in the proposals of each tree's level.
  virtual void propose(GrowingTrees& trees) = 0;
  // `slot` is the tree's position among those that are growing.
  virtual void divided(size_t /*slot*/, NodeRows /*node*/) {}
  // Whether a node is to be left for `finish`, which hangs its subtree in the keeper's tree.
  virtual bool hands_over(const GrowingTree& /*tree*/, const OpenNode& /*node*/) const {
    return false;
  }
  virtual void finish(size_t /*slot*/, GrowingTree& /*tree*/) {}
};

// As many trees grow at once as fit `memory`. The consumer gets those that this worker keeps.
void grow_in_lockstep(const Recipe& recipe, size_t count, size_t memory, JointSearch& search,
                      Network& network, Job& job, const TreeConsumer& consume);

}  // namespace weald::cluster
