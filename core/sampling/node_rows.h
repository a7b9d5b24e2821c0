#pragma once

#include <cstddef>
#include <cstdint>

#include "frame/frame.h"

namespace weald {

// Vector loops may read and write this many entries past the end of a node.
inline constexpr size_t kRowPadding = 8;

// What a node's row numbers refer to: the whole training data, or a compact copy of some rows.
struct RowStore {
  const uint8_t* by_row;    // as Frame::by_row(); null if the node is to read the frame's columns
  const double* responses;  // outputs x stride, as in Target
  const uint32_t* classes;
  size_t stride;
  const double* weights;      // they multiply the counts; null if there are none
  const uint32_t* originals;  // of a copy: each row's number in the frame
};

// The distinct bagged rows in one node, and how many times each counts. They are in the order of
// their class, if any, and then ascending. The padding holds valid row numbers.
struct NodeRows {
  uint32_t* rows;
  uint32_t* counts;
  size_t size;
  const RowStore* store;

  RankView ranks(const Frame& frame, size_t feature) const {
    const FrameColumn& column = frame.column(feature);
    return store->by_row != nullptr
               ? RankView{store->by_row + column.offset, frame.row_step(), column.mask}
               : RankView{column.ranks, column.width, column.mask};
  }
};

}  // namespace weald
