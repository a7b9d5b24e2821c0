// Where a numeric split lies among its predictor's values.
#pragma once

#include <cmath>
#include <limits>

#include "grow/options.h"

namespace weald {

// Infinite for a categorical split, and for one that only parts missing rows from the rest.
inline double threshold_of(const Frame& frame, const TreeOptions& options, const RankSplit& rule) {
  const FrameColumn& column = frame.column(rule.feature);
  if (!std::isnan(rule.drawn)) return rule.drawn;
  if (column.categorical || rule.right == kNoRank) return std::numeric_limits<double>::infinity();
  return options.threshold(rule.feature, column.greatest(rule.left), column.least(rule.right));
}

// A compact frame cannot look up the value of a rank, so a split of one takes its threshold from
// the node's rows while they are at hand.
inline void read_threshold(const Frame& frame, const TreeOptions& options, NodeRows node,
                           RankSplit& rule) {
  if (!frame.is_compact() || frame.column(rule.feature).categorical || rule.right == kNoRank)
    return;
  const RankView ranks = node.ranks(frame, rule.feature);
  const auto value = [&](uint32_t rank) {
    const uint32_t* row = node.rows;
    while (ranks[*row] != rank) ++row;
    const uint32_t* originals = node.store->originals;
    return frame.input_value(originals != nullptr ? originals[*row] : *row, rule.feature);
  };
  rule.drawn = options.threshold(rule.feature, value(rule.left), value(rule.right));
}

}  // namespace weald
