// A node's random order of predictors: a keyed permutation of the numbers below a power of two,
// in which those that are no predictor are passed over. It needs no memory, and it is the same
// whichever predictors are already known to be constant.
#pragma once

#include <algorithm>
#include <bit>

#include "support/random.h"
#include "support/scalar.h"

WEALD_KERNELS_BEGIN

class FeatureOrder {
 public:
  static constexpr size_t kRounds = 4;

  // Fewer than four bits leave too few permutations to be fair.
  static uint32_t positions(size_t features) {
    return std::bit_ceil(std::max(static_cast<uint32_t>(features), 16U));
  }

  WEALD_INLINE FeatureOrder(RandomKey node, uint32_t positions)
      : mask_(positions - 1), shift_(exponent_above(positions) / 2) {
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

  // The position of each number. The shift is at least half the bits, so it undoes itself.
  struct Inverse {
    const FeatureOrder& order;
    uint32_t factors[kRounds];

    template <class V>
    WEALD_INLINE V place_of(V x) const {
      WEALD_UNROLL
      for (size_t undone = 1; undone <= kRounds; ++undone) {
        const size_t round = kRounds - undone;
        x = (((x ^ (x >> order.shift_)) - order.offsets_[round]) * factors[round]) & order.mask_;
      }
      return x;
    }
  };
  WEALD_INLINE Inverse inverse() const {
    Inverse result{.order = *this, .factors = {}};
    for (size_t round = 0; round < kRounds; ++round) {
      result.factors[round] = factors_[round];
      // Newton's method: an odd number is its own inverse to 3 bits, and each step doubles them.
      for (int step = 0; step < 4; ++step)
        result.factors[round] *= 2 - (factors_[round] * result.factors[round]);
    }
    return result;
  }

 private:
  uint32_t mask_;
  int shift_;
  uint32_t factors_[kRounds];
  uint32_t offsets_[kRounds];
};

// Whether a predictor wins its independent chance to be a candidate.
WEALD_INLINE bool wins_chance(RandomKey node, uint32_t feature, double chance) {
  return node.derive(Purpose::kFeatureChance).unit(feature) < chance;
}

WEALD_KERNELS_END
