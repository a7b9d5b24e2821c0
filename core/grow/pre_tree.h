// What growing produces: splits in rank space, and which rows ended in which leaf. Both are in the
// order grown; consumers that keep a tree renumber it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sampling/node_rows.h"
#include "split/split.h"
#include "support/buffer.h"

namespace weald {

// The index of a split or of a leaf.
class NodeLink {
 public:
  NodeLink() = default;
  static NodeLink to_split(size_t index) { return NodeLink(2 * index); }
  static NodeLink to_leaf(size_t index) { return NodeLink((2 * index) + 1); }

  bool is_leaf() const { return (bits_ & 1) != 0; }
  uint32_t index() const { return bits_ >> 1; }
  // Distinct for all nodes, and at most twice the number of splits plus one.
  uint32_t slot() const { return bits_; }

 private:
  explicit NodeLink(size_t bits) : bits_(static_cast<uint32_t>(bits)) {}

  uint32_t bits_ = 0;
};

struct PreSplit {
  RankSplit rule;
  std::array<NodeLink, 2> children;
  size_t first_level;  // of a categorical split, in PreTree::levels
};

// A split comes before its children.
struct PreTree {
  NodeLink root;
  std::vector<PreSplit> splits;
  std::vector<uint32_t> levels;
  int gain_exponent = 0;
};

class FrontierMap {
 public:
  void clear(size_t bagged_rows) {
    rows_.reserve(bagged_rows);
    counts_.reserve(bagged_rows);
    starts_.assign(1, 0);
  }
  NodeLink add_leaf(NodeRows node) {
    const size_t start = starts_.back();
    const uint32_t* originals = node.store->originals;
    for (size_t i = 0; i < node.size; ++i) {
      rows_[start + i] = originals != nullptr ? originals[node.rows[i]] : node.rows[i];
      counts_[start + i] = node.counts[i];
    }
    starts_.push_back(static_cast<uint32_t>(start + node.size));
    return NodeLink::to_leaf(leaves() - 1);
  }

  size_t leaves() const { return starts_.size() - 1; }
  std::span<const uint32_t> rows(size_t leaf) const { return {&rows_[starts_[leaf]], size(leaf)}; }
  std::span<const uint32_t> counts(size_t leaf) const {
    return {&counts_[starts_[leaf]], size(leaf)};
  }

 private:
  size_t size(size_t leaf) const { return starts_[leaf + 1] - starts_[leaf]; }

  std::vector<uint32_t> starts_;
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> counts_;
};

}  // namespace weald
