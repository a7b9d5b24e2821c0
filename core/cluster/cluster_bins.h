// Finds, for rows that are spread over workers, exactly the bins that one process would.
//
// Only a sample of rows weighs in the edges. So workers send each column's keeper the values that
// are in the sample, and their few greatest ones, which may get bins to themselves. The keeper
// returns where each bin begins, and then learns the least and the greatest value that fell in it.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "cluster/cluster_network.h"
#include "cluster/cluster_store.h"
#include "frame/binning.h"
#include "support/job.h"

namespace weald::cluster {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct ColumnEdges {
  bool any_missing = false;    // on any worker
  std::vector<double> starts;  // of each bin, ascending; none if the column is categorical
};

// All workers call these together. `masses` is for the store's rows.
std::vector<ColumnEdges> agree_on_edges(const ColumnStore& store, const Schema& schema,
                                        std::span<const Mass> masses, size_t most_bins,
                                        Network& network, Job& job);
// Each column's list holds its bins' greatest values, and then their least. They are this worker's
// own before the call, and everyone's after it.
void agree_on_ranges(std::vector<std::vector<double>>& ranges, Network& network);

}  // namespace weald::cluster
