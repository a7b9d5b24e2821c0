// A worker's part of a table that is partitioned by column: every row of the predictors that it
// keeps, presorted into runs. The other predictors have empty columns.
#pragma once

#include <vector>

#include "cluster/cluster_share.h"
#include "frame/frame.h"

namespace weald::cluster {

class ColumnPart {
 public:
  // All workers call it together.
  ColumnPart(const Share& share, const Binning& binning, Network& network, Job& job);

  const Frame& frame() const { return frame_; }  // it has no cells
  const RunColumns& runs() const { return runs_; }

 private:
  std::vector<FrameColumn> transpose(const Share& share, const Binning& binning, Network& network,
                                     Job& job);

  Arena arena_;
  RunColumns runs_;
  Frame frame_;
};

}  // namespace weald::cluster
