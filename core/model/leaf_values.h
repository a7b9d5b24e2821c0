// Each leaf's weight and value, from its rows. They keep double precision and ignore row order.
#pragma once

#include <vector>

#include "grow/grow_trees.h"
#include "model/tree.h"

namespace weald {

class LeafScorer {
 public:
  LeafScorer(const Target& target, const GrownTree& grown);

  double weight(size_t leaf) const { return weights_[leaf]; }
  // Returns what Tree::leaf_values holds for the leaf, and appends any entries to `tree`.
  double score(size_t leaf, Tree& tree);

 private:
  double mean(size_t leaf, size_t output) const;
  void add_shares(size_t leaf, size_t output, Tree& tree);

  const Target& target_;
  const FrontierMap& frontier_;
  const double* real_weights_;
  std::vector<double> weights_;
  // With one output: the mean, or the Stretch of a pure leaf, or one that is not empty.
  std::vector<double> simple_values_;
  std::vector<uint32_t> order_;  // positions in a leaf, by class
};

}  // namespace weald
