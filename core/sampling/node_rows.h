#pragma once

#include <cstddef>
#include <cstdint>

namespace weald {

// Vector loops may read and write this many entries past the end of a node.
inline constexpr size_t kRowPadding = 8;

// The distinct bagged rows in one node, and how many times each counts. They are in the order of
// their class, if any, and then ascending. The padding holds valid row numbers.
struct NodeRows {
  uint32_t* rows;
  uint32_t* counts;
  size_t size;
};

}  // namespace weald
