// Finds and applies one node's split. This is the seam between the growers and the vector kernels:
// there is an implementation for each instruction set, and all give the same answers to the bit.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frame/frame.h"
#include "frame/target.h"
#include "sampling/node_rows.h"
#include "split/split.h"
#include "support/job.h"
#include "support/random.h"

namespace weald {

struct SplitOptions {
  std::string criterion;
  size_t max_features = 1;
  size_t least_leaf_rows = 1;
  double least_leaf_share = 0;  // of the tree's weight
  double least_decrease = 0;
  double category_smoothing = 0;
};

// The criteria that serve a task, with its default first.
std::vector<std::string> criterion_names(bool classifies);

class Splitter {
 public:
  static std::unique_ptr<Splitter> create(const Frame& frame, const Target& target,
                                          const SplitOptions& options, const Job& job);
  virtual ~Splitter() = default;

  // Returns the tree's gain_exponent. The root's store must last as long as the tree grows.
  virtual int begin_tree(NodeRows root, double typical_weight) = 0;

  // Returns how many rows go left, or 0 if the node is a leaf. A categorical split appends its left
  // and then its right levels to `levels`.
  //
  // `knowledge` is 0 at the root. Each node leaves in it what its children are to be given; they
  // must be visited depth first, or else all be given 0.
  virtual size_t find(NodeRows node, RandomKey key, size_t& knowledge, RankSplit& split,
                      std::vector<uint32_t>& levels) = 0;

  // Applies the split just found. One child closes up in place, and the other moves to `moved`.
  virtual void divide(NodeRows node, bool left_stays, NodeRows moved) = 0;
};

}  // namespace weald
