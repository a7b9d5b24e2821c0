// Each leaf's weight and value, in the form that a Tree keeps.
#pragma once

#include <vector>

#include "grow/grow_trees.h"
#include "model/tree.h"

namespace weald {

class LeafScorer {
 public:
  LeafScorer(const Recipe& recipe, const GrownTree& grown);

  double weight(size_t leaf) const { return weights_[leaf]; }
  // Returns what Tree::leaf_values holds for the leaf, and appends any entries to `tree`.
  double score(size_t leaf, Tree& tree) {
    const bool simple =
        outputs_.count == 1 &&
        (!outputs_.classifies() || std::bit_cast<Stretch>(simple_values_[leaf]).size == 0);
    return simple ? simple_values_[leaf] : add_entries(leaf, tree);
  }

 private:
  double response(size_t leaf, size_t output) const;
  double add_entries(size_t leaf, Tree& tree);
  void add_shares(size_t leaf, size_t output, Tree& tree);

  const Outputs& outputs_;
  const GrownTree& grown_;
  const std::vector<Bounds>& bounds_;
  bool medians_;
  std::vector<double> weights_;
  // With one output: the response, or the Stretch of a pure leaf, or one that is not empty.
  std::vector<double> simple_values_;
  std::vector<uint32_t> order_;  // these three hold one leaf, in order of class
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> counts_;
};

}  // namespace weald
