// Many rows as 32-bit keys, row after row, for trees that were packed to match. A number's key has
// the order of the float at or below it; a category's is its level plus two.
#pragma once

#include <cstdint>

#include "model/row_source.h"
#include "support/ordered_key.h"

namespace weald {

inline constexpr uint32_t kMissingKey = UINT32_MAX;  // of a number; adding one makes it the least
inline constexpr uint32_t kMissingLevelKey = 0;
inline constexpr uint32_t kFirstLevelKey = 2;  // after that of an unknown level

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
