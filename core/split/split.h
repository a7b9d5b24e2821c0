#pragma once

#include <cstdint>
#include <limits>

namespace weald {

enum class Side : uint8_t { kLeft, kRight, kUnseen };

// How a node divides, in rank space.
struct RankSplit {
  uint32_t feature = 0;
  // Numeric: the highest rank that went left, and the lowest present one that went right, or
  // kNoRank if only missing rows did. Categorical: how many levels went left, and right.
  uint32_t left = 0;
  uint32_t right = 0;
  Side missing = Side::kUnseen;
  // The fall in impurity, times the node's share of the tree's weight, over 2^gain_exponent.
  double gain = 0;
  double drawn = std::numeric_limits<double>::quiet_NaN();  // the threshold, if the search fixed it
};

// How much a node's rows vary by chance, on the node's own scale.
struct Noise {
  // The mean weight of a row, weighted by itself. A row that was drawn twice is still one
  // observation, so the node holds its weight over this many.
  double row_weight = 0;
  double variance = 0;  // of the sum of some rows at random, over their weight; of all channels
  double impurity = 0;  // of classes: the node's weight times an output's mean Gini impurity
};

// What monotone constraints allow of the values below a node: responses, or shares of the second
// class.
struct Bounds {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

}  // namespace weald
