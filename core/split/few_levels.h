// The search of categorical predictors with few levels, for nodes with one channel. It finds what
// TableSearch would, but here each vector lane takes one candidate, and nothing is sorted:
// the cut after a level sends left every level whose key is no greater.
#pragma once

#include <span>
#include <vector>

#include "split/level_means.h"
#include "split/sorted_search.h"

WEALD_KERNELS_BEGIN

class FewLevelsSearch {
 public:
  static bool serves(const FrameColumn& column, const NodeCells& cells) {
    return column.top_rank() < kFewLevels && cells.least_rows == 1;
  }

  // If a candidate wins, `levels` gets the node's levels, of which the first best.cut go left.
  template <template <bool> class Criterion, class Sums>
  void search(SearchContext& context, std::span<const Candidate> candidates, LevelMeans& means,
              std::vector<uint32_t>& levels) {
    const NodeCells& cells = context.cells;
    const auto feature = [&](size_t lane) {
      return candidates[std::min(lane, candidates.size() - 1)].feature;
    };
    const auto column = [&](size_t lane) -> const FrameColumn& {
      return context.frame.column(feature(lane));
    };
    const auto tops = gather<Longs>([&](size_t lane) { return int64_t{column(lane).top_rank()}; });
    const auto count = static_cast<size_t>(largest(tops)) + 1;
    Reals weights[kFewLevels];
    Reals sums[kFewLevels];
    lanes_.add_up<Sums>(context.frame, context.node, cells, feature, candidates.size(), count,
                        weights, sums);

    LevelMeans::Priors priors[kLanes];
    WEALD_UNROLL
    for (size_t lane = 0; lane < kLanes; ++lane)
      priors[lane] = means.priors(feature(lane), cells, cells.channels - 1);
    const SmoothedMean formula = means.formula(cells, cells.channels - 1);
    const auto level_bits =
        gather<Longs>([&](size_t lane) { return level_mask(column(lane).top_rank()); });
    Longs keys[kFewLevels];
    for (int64_t level = 0; level < static_cast<int64_t>(count); ++level) {
      const Reals mean =
          formula(weights[level], sums[level], priors[0].rival != nullptr, [&](bool of_rival) {
            return gather<Reals>([&](size_t lane) {
              return priors[lane].at(of_rival, std::min(level, tops[lane]));
            });
          });
      keys[level] = weights[level] > 0 ? level_keys(mean, splat<Longs>(level), level_bits)
                                       : splat<Longs>(INT64_MAX);
    }

    const Criterion<true> criterion(cells);
    Reals best = splat<Reals>(kNoGain);
    Longs best_key{};
    for (size_t cut = 0; cut < count; ++cut) {
      Edge<Reals, true> edge(nullptr, 1);
      for (size_t level = 0; level < count; ++level) {
        const Longs left = keys[level] <= keys[cut];
        edge.weight += keep(weights[level], left);
        edge.sums[0] += keep(sums[level], left);
      }
      criterion.score(edge);
      const Reals gain = spoil(edge.gain, size_margin(cells, edge.weight, splat<Reals>(1.0)) < 0);
      best_key = (gain > best) | ((gain == best) & (keys[cut] < best_key)) ? keys[cut] : best_key;
      best = larger(gain, best);
    }
    const double gain = largest(best);
    const size_t lane = std::countr_zero(mask_bits(best == gain));
    if (gain == kNoGain || !context.best.offer(gain, candidates[lane], 0)) return;

    uint32_t present = 0;
    uint32_t left = 0;
    for (size_t level = 0; level < count; ++level) {
      present |= ((mask_bits(weights[level] > 0) >> lane) & 1) << level;
      left |= ((mask_bits(keys[level] <= best_key) >> lane) & 1) << level;
    }
    context.best.cut = std::popcount(left);
    levels.clear();
    for (uint32_t bits = left | ((present & ~left) << kFewLevels); bits != 0; bits &= bits - 1) {
      levels.push_back(std::countr_zero(bits) % kFewLevels);
    }
  }

 private:
  LevelLanes lanes_;
};

WEALD_KERNELS_END
