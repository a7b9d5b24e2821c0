#pragma once

#include <span>

#include "frame/run_columns.h"

namespace weald {

// One predictor's rows in one node, in order of rank. The node's other rows have the implicit rank.
struct RankList {
  std::span<const RankEntry> entries;
  uint32_t implicit = kNoRank;
  // An entry's index is the row's position in the node, unless this maps it to `origin` plus that.
  const uint32_t* positions = nullptr;
  uint32_t origin = 0;

  size_t item(const RankEntry& entry) const {
    return positions != nullptr ? positions[entry.index] - origin : entry.index;
  }
  bool varies(size_t node_rows) const {
    return !entries.empty() &&
           (entries.size() < node_rows || entries.front().rank != entries.back().rank);
  }
};

}  // namespace weald
