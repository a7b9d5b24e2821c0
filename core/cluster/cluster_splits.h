// Splits as they travel between workers.
#pragma once

#include <span>
#include <vector>

#include "cluster/cluster_message.h"
#include "frame/frame.h"
#include "split/split.h"

namespace weald::cluster {

// How a numeric split names its cut: by ranks, if all workers share them, or by RankSplit::drawn.
enum class Cut : uint8_t { kRanks, kThreshold };

// `levels` begins with those of a categorical split.
void write_split(Outbox& out, const Frame& frame, Cut cut, const RankSplit& split,
                 const uint32_t* levels);
// Appends a categorical split's levels.
RankSplit read_split(Inbox& in, const Frame& frame, Cut cut, std::vector<uint32_t>& levels);

}  // namespace weald::cluster
