// The primitives that serve scalars and vectors alike, on the CPU and on the GPU.
#pragma once

#include <cstdint>

#include "support/fixed_point.h"
#include "support/simd.h"

WEALD_KERNELS_BEGIN

template <class To, class From>
WEALD_INLINE To as(From value) {
  return __builtin_bit_cast(To, value);
}

// For doubles, a NaN in either argument gives the second.
template <class V>
WEALD_INLINE V larger(V a, V b) {
  return a > b ? a : b;
}

template <class V>
WEALD_INLINE V smaller(V a, V b) {
  return a < b ? a : b;
}

template <class V>
WEALD_INLINE V rounded(V value) {
  return (value + kRounder) - kRounder;
}

// The unsigned type that holds the bits of a double, or of a vector of them.
template <size_t kBytes>
struct UnsignedOf {
  using Type = uint64_t;
};

WEALD_KERNELS_END
