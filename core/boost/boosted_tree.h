// Turns what the grower found into a Tree: places its thresholds and values its leaves.
#pragma once

#include "boost/base_scores.h"
#include "boost/boost_grower.h"
#include "model/tree.h"

namespace weald {

struct TreeFinisher {
  Tree finish(const BoostedGrowth& growth, Crew& crew) const;

  const Frame& frame;
  const Objective& objective;
  const Observations& data;
  const BoostOptions& options;
  const Start& start;
  const Units& units;
  const std::vector<double>& scores;  // at the start of the round, as scores x rows
};

}  // namespace weald
