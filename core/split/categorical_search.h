// The search of a categorical predictor: a scan of its levels in order, or of all their subsets.
#pragma once

#include <bit>
#include <vector>

#include "split/level_table.h"
#include "split/sorted_search.h"

WEALD_KERNELS_BEGIN

class CategoricalSearch {
 public:
  CategoricalSearch(const Frame& frame, double smoothing) : order_(frame, smoothing) {}

  LevelOrder& order() { return order_; }
  // After a categorical candidate has won: the node's levels, of which the first best.cut go left.
  std::span<const uint32_t> levels() const { return levels_; }

  template <template <bool> class Criterion, bool kOne>
  void search(SearchContext& context, Candidate candidate) {
    const NodeCells& cells = context.cells;
    context.job.throw_if_cancelled();
    table_.fill(context.frame.column(candidate.feature), context.frame.ranks(candidate.feature, cells.size), context.node, cells);
    const bool subsets = !cells.one_channel() && table_.size() <= kMostSubsetLevels;
    const std::span<const uint32_t> order =
        subsets ? order_.by_level(table_) : order_.by_mean(candidate.feature, table_, cells);

    const Criterion<kOne> criterion(cells);
    const size_t channels = kOne ? 1 : cells.channels;
    Edge<double, kOne> edge(edges_.reserve(channels * 2 * kLanes), channels);
    double rows = 0;
    double best_gain = kNoGain;
    size_t best_step = 0;
    // Subsets come in Gray code order, so that each step moves one level.
    const size_t steps = subsets ? size_t{1} << (order.size() - 1) : order.size();
    for (size_t step = 1; step < steps; ++step) {
      const size_t place = subsets ? std::countr_zero(step) : step - 1;
      const double sign = !subsets || in_subset(step, place) ? 1 : -1;
      const size_t i = order[place];
      rows += sign * table_.rows(i);
      edge.weight += sign * table_.weight(i);
      for (size_t c = 0; c < channels; ++c) edge.sums[c] += sign * table_.sum(i, kOne ? cells.channels - 1 : c);
      criterion.score(edge);
      if (cells.limited() && size_margin(cells, edge.weight, rows) < 0) continue;
      best_step = edge.gain > best_gain ? step : best_step;
      best_gain = larger(edge.gain, best_gain);
    }
    const auto left = static_cast<uint32_t>(subsets ? std::popcount(best_step ^ (best_step >> 1)) : best_step);
    if (best_step == 0 || !context.best.offer(best_gain, candidate, left)) return;

    levels_.resize(order.size());
    for (size_t place = 0, next_left = 0, next_right = left; place < order.size(); ++place) {
      const bool goes_left = subsets ? in_subset(best_step, place) : place < left;
      levels_[goes_left ? next_left++ : next_right++] = table_.level(order[place]);
    }
  }

 private:
  static bool in_subset(size_t step, size_t place) { return (((step ^ (step >> 1)) >> place) & 1) != 0; }

  LevelTable table_;
  LevelOrder order_;
  Buffer<double> edges_;
  std::vector<uint32_t> levels_;
};

WEALD_KERNELS_END
