// Grows one tree at a time on one thread, depth first, so that a subtree's rows stay in cache.
#pragma once

#include <memory>
#include <vector>

#include "grow/options.h"
#include "grow/pre_tree.h"
#include "grow/row_weights.h"
#include "grow/stage.h"

namespace weald {

class DepthFirstGrower {
 public:
  DepthFirstGrower(const Frame& frame, const Target& target, const TreeOptions& options,
                   const Job& job);

  // `counts` has an entry for each row of the frame.
  void grow(RandomKey tree, const std::vector<uint32_t>& counts, const LossWeights& weights,
            PreTree& pre_tree, FrontierMap& frontier);

 private:
  struct OpenNode {
    NodeRows rows;
    size_t depth;
    size_t knowledge;
    size_t parent_slot;  // twice the parent's index, plus one for its right child
    RandomKey key;
  };

  size_t list_rows(const std::vector<uint32_t>& counts);

  const TreeOptions& options_;
  const Job& job_;
  std::unique_ptr<Splitter> splitter_;
  Stage stage_;
  std::vector<uint32_t> row_order_;  // all rows, by class
  // A stack of nodes' rows. A split leaves its larger child in place and puts the smaller on top,
  // to be grown first, so the stack never holds more than twice the bag, nor more than 32 nodes.
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> counts_;
};

}  // namespace weald
