// A worker's part of a table that is partitioned by row: every predictor of its own rows, as the
// bins and levels that all workers share.
#pragma once

#include <memory>
#include <vector>

#include "cluster/cluster_share.h"
#include "frame/frame.h"

namespace weald::cluster {

class RowPart {
 public:
  // All workers call it together.
  RowPart(const Share& share, const Binning& binning, Network& network, Job& job);

  // Of this worker's rows. Without any, it has one that nothing refers to.
  const Frame& frame() const { return *frame_; }
  const std::vector<FrameColumn>& columns() const { return columns_; }
  size_t most_bins() const { return most_bins_; }

  // For a row of the whole table: the worker that has it, and its number there if that is this one.
  size_t holder(uint32_t row) const { return holders_[row]; }
  uint32_t own_number(uint32_t row) const { return own_numbers_[row]; }

 private:
  size_t most_bins_;
  std::vector<uint16_t> holders_;
  std::vector<uint32_t> own_numbers_;
  std::vector<std::vector<double>> ranges_;  // by column, as FrameColumn::values
  std::vector<FrameColumn> columns_;
  std::unique_ptr<Frame> frame_;
};

}  // namespace weald::cluster
