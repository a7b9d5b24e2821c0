// The out-of-bag error of a forest whose training rows are spread over workers.
#pragma once

#include "cluster/cluster_share.h"
#include "model/model.h"

namespace weald::cluster {

// All workers call it together, each with the whole model. Worker 0 gets the mean of row_error over
// the rows that some tree left out, and the others get NaN.
double out_of_bag_error(const Model& model, const Share& share, const Target& target,
                        Network& network, Job& job);

}  // namespace weald::cluster
