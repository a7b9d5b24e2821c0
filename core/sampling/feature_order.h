// A node's random order of predictors: a keyed permutation of the numbers below a power of two,
// in which those that are no predictor are passed over. It needs no memory, and it is the same
// whichever predictors are already known to be constant.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "support/random.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

class FeatureOrder {
 public:
  // Fewer than four bits leave too few permutations to be fair.
  static uint32_t positions(size_t features) {
    return std::bit_ceil(std::max(static_cast<uint32_t>(features), 16U));
  }

  WEALD_INLINE FeatureOrder(RandomKey node, uint32_t positions)
      : mask_(positions - 1), shift_((std::countr_zero(positions) + 1) / 2) {
    const RandomKey key = node.derive(Purpose::kFeatureOrder);
    WEALD_UNROLL
    for (size_t round = 0; round < kRounds; ++round) {
      const uint64_t bits = key.bits(round);
      factors_[round] = static_cast<uint32_t>(bits) | 1;
      offsets_[round] = static_cast<uint32_t>(bits >> 32);
    }
  }

  // The number at a position, or at each of a vector of them.
  template <class V>
  WEALD_INLINE V at(V x) const {
    WEALD_UNROLL
    for (size_t round = 0; round < kRounds; ++round) {
      x = ((x * factors_[round]) + offsets_[round]) & mask_;
      x ^= x >> shift_;
    }
    return x;
  }

 private:
  static constexpr size_t kRounds = 4;

  uint32_t mask_;
  int shift_;
  std::array<uint32_t, kRounds> factors_;
  std::array<uint32_t, kRounds> offsets_;
};

WEALD_KERNELS_END
