// How a node's levels are put in order, on the CPU and on the GPU. V is double, or a vector.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/scalar.h"

WEALD_KERNELS_BEGIN

// Up to this many levels, the missing one included, chance explains about as much of a predictor's
// best subset as of a number's best cut. More are *many*: see level_chance.h.
inline constexpr uint32_t kFewLevels = 16;

// Many levels are ordered by at most this many sums each, so that memory does not grow as levels
// times classes: further classes are folded onto these. Cuts are still scored on all the classes.
inline constexpr uint32_t kMostFoldedClasses = 32;
WEALD_INLINE uint32_t folded_column(uint32_t column) { return column % kMostFoldedClasses; }

// With several channels no order is sure to hold the best subset, so up to this many levels all
// subsets are tried.
inline constexpr size_t kMostSubsetLevels = 8;

// The subset tried at a step: its Gray code, so that each step moves one level.
WEALD_INLINE size_t subset_at(size_t step) { return step ^ (step >> 1); }

// The mean of a level in one channel of one node, shrunk toward its mean in the root as if by
// `extra` more weight. Smoothed means are on the root's scale, which is wide enough for both.
struct SmoothedMean {
  double origin = 0;
  double to_root = 1;
  double extra = 0;

  // For responses, which each node measures from its own origin and on its own scale.
  WEALD_INLINE void convert(double own_origin, int own_exponent, double root_origin,
                            int root_exponent) {
    to_root = scaled(1, root_exponent - own_exponent);
    if (own_origin != root_origin) Scale(root_exponent).measure(origin = own_origin, root_origin);
  }

  // prior(false) is the level's mean in the root. In a node with two classes of many, prior(true)
  // is that of the other one, the rival.
  template <class V, class Prior>
  WEALD_INLINE V operator()(V weight, V sum, bool has_rival, const Prior& prior) const {
    if (extra == 0) return sum / weight;
    V mean = prior(false);
    if (has_rival) mean /= mean + prior(true);
    return ((weight * origin) + (sum * to_root) + (mean * extra)) / (weight + extra);
  }
};

// All ones, as far as the highest level reaches.
WEALD_INLINE int64_t level_mask(uint32_t top_level) {
  return (int64_t{1} << larger(exponent_above(top_level), 0)) - 1;
}

// Integers in the order of the means. Their last bits give way to the level, which breaks ties.
template <class V, class Integers>
WEALD_INLINE Integers level_keys(V means, Integers levels, Integers mask) {
  const auto bits = as<Integers>(means + 0.0);
  return ((bits < 0 ? bits ^ INT64_MAX : bits) & ~mask) | levels;
}

WEALD_KERNELS_END
