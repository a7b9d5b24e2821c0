// One split of a finished tree, and which way it sends a value. The CPU and the GPU share it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/simd.h"

namespace weald {

// A stretch of another array, kept in the 8 bytes of a threshold or a leaf value.
struct Stretch {
  uint32_t first;
  uint32_t size;
};

// Whether a bit set, or an ascending list, of `size` words holds a level.
WEALD_SHARED inline bool holds_level(const uint32_t* words, size_t size, bool is_list,
                                     uint32_t level) {
  if (!is_list) return level / 32 < size && ((words[level / 32] >> (level % 32)) & 1) != 0;
  for (; size > 1; size -= size / 2) words += words[size / 2] <= level ? size / 2 : 0;
  return size == 1 && *words == level;
}

struct Split {
  enum Flag : uint8_t {
    kLeftIsLeaf = 1,
    kRightIsLeaf = 2,
    kMissingGoesRight = 4,
    kLevelBits = 8,   // categorical: the levels that go left are a bit set in Tree::levels
    kLevelList = 16,  // categorical: they are an ascending list there
    kNeverSawMissing = 32,
  };
  static constexpr int kFlagBits = 6;

  double threshold;  // values up to it go left; for a categorical split, a Stretch
  uint32_t word;     // the feature, above the flags
  uint32_t splits_before_children;

  WEALD_SHARED uint32_t feature() const { return word >> kFlagBits; }
  WEALD_SHARED bool has(Flag flag) const { return (word & flag) != 0; }
  WEALD_SHARED bool categorical() const { return (word & (kLevelBits | kLevelList)) != 0; }
  WEALD_SHARED Stretch levels() const { return __builtin_bit_cast(Stretch, threshold); }

  // `side` is 0 for left and 1 for right.
  WEALD_SHARED bool is_leaf(uint32_t side) const { return ((word >> side) & 1) != 0; }
  WEALD_SHARED uint32_t splits_before(uint32_t side) const {
    return splits_before_children + (side & ~word);
  }

  // `sets` is Tree::levels.
  WEALD_SHARED uint32_t side_of(double value, const uint32_t* sets) const {
    // NOLINTNEXTLINE(misc-redundant-expression): true for NaN
    if (value != value) return static_cast<uint32_t>(has(kMissingGoesRight));
    if (!categorical()) return static_cast<uint32_t>(value > threshold);
    return static_cast<uint32_t>(!holds_level(sets + levels().first, levels().size, has(kLevelList),
                                              static_cast<int32_t>(value)));
  }
};

}  // namespace weald
