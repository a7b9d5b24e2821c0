// The cuts of extra trees.
#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "frame/frame_column.h"
#include "support/random.h"

namespace weald {

struct RandomCut {
  // Draws a threshold evenly between the node's lowest and highest present ranks, and a side for
  // its missing rows. If those ranks are one, the cut parts the missing rows from the rest. `ranks`
  // may list those of all the node's rows.
  RandomCut(const FrameColumn& column, RandomKey key, uint32_t lowest, uint32_t highest,
            bool any_missing, std::span<const uint32_t> ranks = {})
      : rank(lowest), missing_left(any_missing && lowest < highest && (key.bits(1) & 1) != 0) {
    if (lowest == highest) return;
    constexpr double kLargest = std::numeric_limits<double>::max();
    const double share = key.unit(0);
    const double low = column.greatest(lowest);
    const double high = column.least(highest);
    threshold = (std::max(low, -kLargest) * (1 - share)) + (std::min(high, kLargest) * share);
    if (!(threshold >= low && threshold < high)) threshold = low;
    // A few look-ups that overlap beat a binary search, whose look-ups wait for each other.
    if (!ranks.empty() && ranks.size() <= 32 && !column.binned) {
      for (const uint32_t own : ranks) {
        const uint32_t present = std::min(own, highest);
        rank =
            std::max(rank, present & -static_cast<uint32_t>(column.greatest(present) <= threshold));
      }
      return;
    }
    for (uint32_t length = highest - lowest; length > 1; length -= length / 2) {
      rank += column.greatest(rank + (length / 2)) <= threshold ? length / 2 : 0;
    }
    if (threshold >= column.least(rank + 1)) threshold = column.greatest(rank);  // inside a bin
  }

  static RandomKey key_for(RandomKey node, size_t feature) {
    return node.derive(Purpose::kCut).branch(feature);
  }

  uint32_t rank;  // present ranks up to this go left
  bool missing_left;
  double threshold = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace weald
