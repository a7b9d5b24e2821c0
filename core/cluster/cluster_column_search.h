// The search of a table that is partitioned by column, after Yggdrasil (Abuzaid and others, 2016).
// Each worker runs the restaged search on its own columns. Each node has a referee, to whom the
// workers send their bids, and who names the winner; the winner then sends everyone the split and a
// bit for each row. None of those messages grows with the number of columns.
#pragma once

#include <memory>

#include "cluster/cluster_columns.h"
#include "cluster/cluster_lockstep.h"

namespace weald::cluster {

// `entries` counts the cells of the whole table that are not zero.
std::unique_ptr<JointSearch> search_by_column(const Recipe& recipe, const ColumnPart& part,
                                              size_t entries, Network& network, Job& job);

}  // namespace weald::cluster
