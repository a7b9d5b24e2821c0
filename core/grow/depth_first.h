// Grows a tree, or a subtree, on one thread and depth first, so that its rows stay in cache.
#pragma once

#include <memory>

#include "grow/children.h"
#include "grow/stage.h"

namespace weald {

class DepthFirstGrower {
 public:
  DepthFirstGrower(const SplitInputs& inputs, const TreeOptions& options, const Job& job);

  TreeScale begin_tree(NodeRows root, double typical_weight) {
    return splitter_->begin_tree(root, typical_weight);
  }
  // Adds the subtree of `top` to `growth`, and sets its root. The node's rows stay as they are.
  void grow(OpenNode top, Growth& growth);
  // Searches one node, for a grower that goes in some other order.
  void propose(OpenNode node, Proposal& proposal);

 private:
  const Frame& frame_;
  const TreeOptions& options_;
  const Job& job_;
  std::unique_ptr<Splitter> splitter_;
  Stage stage_;
  // A stack of nodes' rows. A split leaves its larger child in place and puts the smaller on top,
  // to be grown first, so the stack never holds more than twice the rows, nor more than 32 nodes.
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> counts_;
};

}  // namespace weald
