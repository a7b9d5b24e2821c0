// A finished tree, flat and in value space: 20 bytes for a split and 12 for a leaf.
//
// Nodes are numbered breadth first, and so are the splits and the leaves among themselves. The
// children of split i are thus nodes 2i + 1 and 2i + 2.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "model/flat_split.h"

namespace weald {

// Levels, as a bit set or as an ascending list.
struct LevelSet {
  std::span<const uint32_t> words;
  bool is_list;

  bool contains(uint32_t level) const {
    return holds_level(words.data(), words.size(), is_list, level);
  }
  // These two take the levels below `count`.
  template <class Visit>
  void for_each(size_t count, const Visit& visit) const {
    const auto take = [&](uint32_t level) {
      if (level < count) visit(level);
    };
    for (uint32_t i = 0; i < words.size(); ++i) {
      if (is_list) take(words[i]);
      for (uint32_t bits = is_list ? 0 : words[i]; bits != 0; bits &= bits - 1)
        take((32 * i) + std::countr_zero(bits));
    }
  }
  std::vector<uint32_t> levels(size_t count) const {
    std::vector<uint32_t> listed;
    for_each(count, [&](uint32_t level) { listed.push_back(level); });
    return listed;
  }
};

// A node, and its place among the splits or among the leaves.
struct NodeRef {
  uint32_t node;
  uint32_t index;
  bool is_leaf;
};

// Which bagged rows ended in each leaf, and what they weigh there.
struct LeafMembers {
  std::vector<uint32_t> starts;  // for each leaf and one more; none if the members were not kept
  std::vector<uint32_t> rows;
  std::vector<uint32_t> counts;  // for each of those, unless there are real weights
  std::vector<double> weights;

  double weight(size_t i) const { return weights.empty() ? counts[i] : weights[i]; }
};

struct Tree {
  std::vector<Split> splits;
  std::vector<float> gains;  // as in RankSplit
  std::vector<uint32_t> levels;
  // With one response, its mean. Otherwise a Stretch of the entries below, or, where its size is
  // zero, probability 1 in column `first`.
  std::vector<double> leaf_values;
  std::vector<float> leaf_weights;  // over 2^weight_exponent
  std::vector<uint32_t> entry_columns;
  std::vector<double> entry_values;
  LeafMembers members;
  int32_t gain_exponent = 0;
  int32_t weight_exponent = 0;

  size_t nodes() const { return (2 * splits.size()) + 1; }
  // Each level's splits follow those of the level above.
  size_t depth() const {
    size_t count = 0;
    for (size_t first = 0; first < splits.size(); first = splits[first].splits_before_children)
      ++count;
    return count;
  }
  NodeRef root() const { return {.node = 0, .index = 0, .is_leaf = splits.empty()}; }
  NodeRef child(uint32_t split, uint32_t side) const {
    const uint32_t node = (2 * split) + 1 + side;
    const uint32_t before = splits[split].splits_before(side);
    const bool is_leaf = splits[split].is_leaf(side);
    return {.node = node, .index = is_leaf ? node - before : before, .is_leaf = is_leaf};
  }

  NodeRef at(uint32_t node) const {
    return node == 0 ? root() : child((node - 1) / 2, (node - 1) % 2);
  }

  // Calls visit(column, value) for each entry of a leaf that holds a Stretch.
  template <class Visit>
  void for_each_entry(uint32_t leaf, const Visit& visit) const {
    const auto entries = std::bit_cast<Stretch>(leaf_values[leaf]);
    if (entries.size == 0) visit(entries.first, 1.0);
    for (size_t i = entries.first; i < size_t{entries.first} + entries.size; ++i) {
      visit(entry_columns[i], entry_values[i]);
    }
  }

  // The levels that a categorical split saw go each way. The right set follows the left, after a
  // word that holds twice its length, plus one if it is a list.
  LevelSet left_levels(const Split& split) const {
    return {.words = {levels.data() + split.levels().first, split.levels().size},
            .is_list = split.has(Split::kLevelList)};
  }
  LevelSet right_levels(const Split& split) const {
    const uint32_t* header = levels.data() + split.levels().first + split.levels().size;
    return {.words = {header + 1, *header / 2}, .is_list = *header % 2 == 1};
  }

  std::vector<uint32_t> leaves_below(NodeRef top) const {
    std::vector<uint32_t> leaves;
    for (std::vector<NodeRef> open{top}; !open.empty();) {
      const NodeRef node = open.back();
      open.pop_back();
      if (node.is_leaf) {
        leaves.push_back(node.index);
      } else {
        open.insert(open.end(), {child(node.index, 1), child(node.index, 0)});
      }
    }
    return leaves;
  }

  // Sets splits_before_children from the flags. Returns false if they describe no tree.
  bool link() {
    size_t count = splits.empty() ? 0 : 1;
    for (size_t i = 0; i < splits.size(); ++i) {
      if (count <= i) return false;
      splits[i].splits_before_children = static_cast<uint32_t>(count);
      count +=
          static_cast<size_t>(!splits[i].is_leaf(0)) + static_cast<size_t>(!splits[i].is_leaf(1));
    }
    return count == splits.size();
  }
};

}  // namespace weald
