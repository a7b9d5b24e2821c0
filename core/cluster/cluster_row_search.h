// The search of a table that is partitioned by row. Each node has a referee, to whom the workers
// send histograms of their own rows, and who tells everyone the best split. Each worker then says
// which of its rows go left. Small nodes are handed to one worker instead.
#pragma once

#include <memory>

#include "cluster/cluster_lockstep.h"
#include "cluster/cluster_rows.h"

namespace weald::cluster {

std::unique_ptr<JointSearch> search_by_row(const Recipe& recipe, const RowPart& part,
                                           Network& network, Job& job);

}  // namespace weald::cluster
