// The rows of one tree's root, in the order that NodeRows has, and the store that they refer to.
#pragma once

#include <vector>

#include "frame/target.h"
#include "sampling/node_rows.h"

namespace weald {

class RootRows {
 public:
  explicit RootRows(const Target& target);

  // `counts` has an entry for each training row, and so has `weights` unless it is null. The
  // result lasts until the next call.
  NodeRows list(const std::vector<uint32_t>& counts, const double* weights);
  const RowStore& store() const { return whole_; }

 private:
  RowStore whole_;
  std::vector<uint32_t> row_order_;  // all rows, by class
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> counts_;
};

}  // namespace weald
