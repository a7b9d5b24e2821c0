// Unsigned integers in the order of floating-point numbers, for the CPU and the GPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "support/simd.h"

namespace weald {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

// Both zeros have one key, and NaN has the greatest. No number has key 0.
template <class T>
WEALD_INLINE KeyOf<T> ordered_key(T value) {
  constexpr int kTop = (8 * sizeof(T)) - 1;
  const auto bits = __builtin_bit_cast(KeyOf<T>, value + 0);
  const KeyOf<T> is_nan = value != value ? 1 : 0;  // NOLINT(misc-redundant-expression)
  return (bits ^ ((0 - (bits >> kTop)) | (KeyOf<T>{1} << kTop))) | (0 - is_nan);
}

template <class T>
WEALD_INLINE T value_of_key(KeyOf<T> key) {
  constexpr KeyOf<T> kSign = KeyOf<T>{1} << ((8 * sizeof(T)) - 1);
  return __builtin_bit_cast(T, (key & kSign) != 0 ? key ^ kSign : ~key);
}

// The key of the greatest T that is not above the value.
template <class T, class From>
WEALD_INLINE KeyOf<T> key_at_or_below(From value) {
  const auto nearest = static_cast<T>(value);
  return ordered_key(nearest) - (nearest > value ? 1 : 0);
}

}  // namespace weald
