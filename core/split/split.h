#pragma once

#include <cstdint>

namespace weald {

enum class Side : uint8_t { kLeft, kRight, kUnseen };

// How a node divides, in rank space.
struct RankSplit {
  uint32_t feature;
  // Numeric: the highest rank that went left, and the lowest present one that went right, or
  // kNoRank if only missing rows did. Categorical: how many levels went left, and right.
  uint32_t left;
  uint32_t right;
  Side missing;
  // The fall in impurity, times the node's share of the tree's weight, over 2^gain_exponent.
  double gain;
};

}  // namespace weald
