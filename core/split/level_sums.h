// Histograms that were added up elsewhere, for a search that cannot see all of a node's rows.
#pragma once

#include <cstdint>
#include <vector>

namespace weald {

// One predictor's levels, or bins, that occur in a node, and their sums on the node's scale.
struct LevelSums {
  uint32_t feature = 0;
  std::vector<uint32_t> levels;  // ascending
  std::vector<double> fields;    // for each level: kBeforeRows, kBeforeWeight and each channel
};

// Those of a tree's root, for every categorical predictor.
using RootSums = std::vector<LevelSums>;

}  // namespace weald
