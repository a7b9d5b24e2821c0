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
  static constexpr size_t kRounds = 4;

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

  // The position of each number. The shift is at least half the bits, so it undoes itself.
  struct Inverse {
    const FeatureOrder& order;
    std::array<uint32_t, kRounds> factors;

    WEALD_INLINE Words place_of(Words x) const {
      WEALD_UNROLL
      for (size_t round = kRounds; round-- > 0;) {
        x = (((x ^ (x >> order.shift_)) - order.offsets_[round]) * factors[round]) & order.mask_;
      }
      return x;
    }
  };
  WEALD_INLINE Inverse inverse() const {
    Inverse result{.order = *this, .factors = factors_};
    for (size_t round = 0; round < kRounds; ++round) {
      // Newton's method: an odd number is its own inverse to 3 bits, and each step doubles them.
      for (int step = 0; step < 4; ++step)
        result.factors[round] *= 2 - (factors_[round] * result.factors[round]);
    }
    return result;
  }

 private:
  uint32_t mask_;
  int shift_;
  std::array<uint32_t, kRounds> factors_;
  std::array<uint32_t, kRounds> offsets_;
};

WEALD_KERNELS_END
