// Many rows as 32-bit keys, row after row, for trees that were packed to match. A number's key has
// the order of the float at or below it; a category's is its level plus two.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "model/row_source.h"

namespace weald {

inline constexpr uint32_t kMissingKey = UINT32_MAX;  // of a number; adding one makes it the least
inline constexpr uint32_t kMissingLevelKey = 0;
inline constexpr uint32_t kFirstLevelKey = 2;  // after that of an unknown level

inline uint32_t number_key(float value) {
  const auto bits = std::bit_cast<int32_t>(value + 0.0F);
  return static_cast<uint32_t>(bits ^ ((bits >> 31) | INT32_MIN)) | (std::isnan(value) ? ~0U : 0);
}

inline uint32_t number_key(double value) {
  const auto nearest = static_cast<float>(value);
  return number_key(nearest) - static_cast<uint32_t>(nearest > value);
}

class KeyBlock {
 public:
  void read(const Schema& schema, const RowSource& source, size_t first_row, size_t rows);

  const uint32_t* row(size_t index) const { return keys_.data() + (index * width); }

  size_t first = 0;
  size_t width = 0;
  bool any_missing = false;
  bool any_rounded = false;  // so that a key which equals a threshold's does not decide

 private:
  template <class T>
  void add(const Schema& schema, const RowBlock& block, uint32_t* keys);

  Buffer<uint32_t> keys_;
  BlockMemory memory_;
};

}  // namespace weald
