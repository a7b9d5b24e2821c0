// A split, as the side that each of its column's bins goes to.
#pragma once

#include <span>
#include <vector>

#include "boost/binned_rows.h"

namespace weald {

struct Router {
  // Bins from `first_right` on go right.
  static Router numeric(const BinnedRows& binned, uint32_t feature, uint32_t first_right,
                        bool missing_right);
  static Router categorical(const BinnedRows& binned, uint32_t feature,
                            std::span<const uint32_t> left_levels, bool missing_right);

  uint32_t side(uint32_t bin) const {
    return sides.empty() ? static_cast<uint32_t>(bin - first < count) : sides[bin];
  }

  uint32_t feature = 0;
  uint32_t first = 0;  // of the `count` bins that go right
  uint32_t count = 0;
  std::vector<uint8_t> sides = {};  // by bin, in place of those
};

// How many of a numeric column's ranks lie wholly at or below a threshold.
uint32_t ranks_up_to(const FrameColumn& column, double threshold);

}  // namespace weald
