// The core's own logarithm. Math libraries differ in the last bit, which would break ties
// differently; this uses only operations that IEEE 754 fixes, alike for scalars and vectors.
#pragma once

#include "support/scalar.h"

WEALD_KERNELS_BEGIN

// The natural logarithm of a positive normal number, within two units in the last place. Zero gives
// a finite number, so that x * logarithm(x) is 0 there.
template <class V>
WEALD_INLINE V logarithm(V x) {
  using Bits = typename UnsignedOf<sizeof(V)>::Type;
  constexpr uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr uint64_t kOne = 0x3ff0000000000000;
  constexpr uint64_t kFraction = (uint64_t{1} << 52) - 1;
  // x = 2^exponent * m with m in [sqrt(1/2), sqrt(2)), and log m = 2 atanh((m - 1) / (m + 1)).
  const Bits shifted = as<Bits>(x) + (kOne - kRootHalf);
  const V exponent = as<V>((shifted >> 52) | as<uint64_t>(kRounder)) - (kRounder + 1023);
  const V m = as<V>((shifted & kFraction) + kRootHalf);
  const V z = (m - 1.0) / (m + 1.0);
  const V z2 = z * z;
  const V z4 = z2 * z2;
  const V z8 = z4 * z4;
  const V low = ((2.0 / 3) + (z2 * (2.0 / 5))) + (z4 * ((2.0 / 7) + (z2 * (2.0 / 9))));
  const V high = ((2.0 / 11) + (z2 * (2.0 / 13))) + (z4 * ((2.0 / 15) + (z2 * (2.0 / 17))));
  const V series = low + (z8 * (high + (z8 * (2.0 / 19))));
  return (exponent * 0x1.62e42fefa39efp-1) + ((z + z) + (z * z2 * series));
}

WEALD_KERNELS_END
