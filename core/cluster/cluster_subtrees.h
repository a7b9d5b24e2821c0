// Finishes a tree's small nodes. Each node's rows go to one worker, which grows the subtree with
// the ordinary search and sends it to the worker that keeps the tree.
#pragma once

#include "cluster/cluster_lockstep.h"
#include "cluster/cluster_rows.h"

namespace weald::cluster {

// All workers call it together.
void grow_handed_nodes(const Recipe& recipe, const RowPart& part, const RootSums& root_sums,
                       GrowingTree& tree, Network& network, Job& job);

}  // namespace weald::cluster
