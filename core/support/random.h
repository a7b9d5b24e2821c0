// Addressed randomness: every number is a pure function of a key and a counter, so no result
// depends on which thread asks, or when. Keys form a tree: seed -> tree -> node -> purpose.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/simd.h"

namespace weald {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

// The SplitMix64 finaliser (Steele, Lea and Flood, 2014): a bijection that avalanches every bit.
WEALD_SHARED constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// These numbers are part of what a seed means. Append; never reorder.
enum class Purpose : uint8_t {
  kBag,
  kRoot,
  kLeft,
  kRight,
  kFeatureOrder,
  kFeatureChance,
  kCut,
  kBinSample,
  kShuffle,
  kTargetShuffle,
  kColumnShuffle,
  kHoldout
};

class RandomKey {
 public:
  constexpr RandomKey() = default;

  WEALD_SHARED static constexpr RandomKey of_tree(uint64_t seed, uint64_t tree) {
    return RandomKey(mix(seed + kGoldenGamma)).branch(tree);
  }
  WEALD_SHARED constexpr RandomKey branch(uint64_t index) const { return RandomKey(bits(index)); }
  WEALD_SHARED constexpr RandomKey derive(Purpose purpose) const {
    return branch(static_cast<uint64_t>(purpose));
  }

  // `side` is 0 for left and 1 for right.
  WEALD_SHARED constexpr RandomKey child(uint64_t side) const {
    return branch(static_cast<uint64_t>(Purpose::kLeft) + side);
  }

  WEALD_SHARED constexpr uint64_t bits(uint64_t counter) const {
    return mix(key_ + ((counter + 1) * kGoldenGamma));
  }
  // Uniform on [0, bound), with a bias under bound / 2^64.
  WEALD_SHARED constexpr uint64_t below(uint64_t bound, uint64_t counter) const {
    return static_cast<uint64_t>((Uint128{bits(counter)} * bound) >> 64);
  }
  // Uniform on [0, 1).
  WEALD_SHARED constexpr double unit(uint64_t counter) const {
    return static_cast<double>(static_cast<int64_t>(bits(counter) >> 11)) * 0x1p-53;
  }
  template <class Items>
  void shuffle(Items& items) const {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i, i)]);
  }

 private:
  WEALD_SHARED explicit constexpr RandomKey(uint64_t key) : key_(key) {}

  uint64_t key_ = 0;
};

}  // namespace weald
