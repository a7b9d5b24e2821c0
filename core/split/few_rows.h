// The search of a categorical predictor in a node of a few rows, with one channel. Most nodes of a
// deep tree are such. It finds what TableSearch would, but each vector lane takes one row and
// stands for that row's level, so no table is filled and nothing is sorted.
#pragma once

#include <algorithm>
#include <vector>

#include "split/level_means.h"
#include "split/sorted_search.h"

WEALD_KERNELS_BEGIN

inline constexpr size_t kFewRows = 8;
static_assert(kFewRows < ChanceTest::kLeastUntrustedRows && kFewRows <= kRowPadding);

// For nodes of up to kRows rows. The lanes past the node's end repeat its last row, with no weight.
template <size_t kRows>
class FewRowsSearch {
 public:
  WEALD_INLINE FewRowsSearch(const SearchContext& context, size_t feature) {
    const NodeCells& cells = context.cells;
    const RankView ranks = context.node.ranks(context.frame, feature);
    WEALD_UNROLL
    for (size_t i = 0; i < kRows; ++i) {
      const size_t item = std::min(i, cells.size - 1);
      levels_[i] = ranks[context.node.rows[item]];
      const double present = i < cells.size ? 1 : 0;
      rows_[i] = {.weight = cells.pairs[item].weight * present,
                  .sum = cells.pairs[item].sum * present};
    }
    WEALD_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      Level& own = by_row_[v];
      own = {.level = gather<Longs>([&](size_t lane) { return levels_[(v * kLanes) + lane]; })};
      WEALD_UNROLL
      for (size_t i = 0; i < kRows; ++i) {
        const Longs same = own.level == levels_[i];
        own.weight += keep(splat<Reals>(rows_[i].weight), same);
        own.sum += keep(splat<Reals>(rows_[i].sum), same);
        own.repeats |= same & (lane_numbers<Longs>() + int64_t(v * kLanes) > int64_t(i));
      }
    }
  }

  // If the candidate wins, `levels` gets the node's levels, of which the first best.cut go left.
  // A predictor that is tested must be trusted.
  template <class Criterion>
  WEALD_INLINE void search(SearchContext& context, Candidate candidate, LevelMeans& means,
                           std::vector<uint32_t>& levels) {
    const NodeCells& cells = context.cells;
    const double share = means.tests(candidate.feature) ? test(candidate.feature, cells, means)
                                                        : smooth(candidate.feature, cells, means);
    if (share == 0) {
      context.verdict = Verdict::kDeclined;
      return;
    }
    const auto mask = splat<Longs>(level_mask(context.frame.column(candidate.feature).top_rank()));
    Longs own_keys[kVectors];
    int64_t keys[kRows];
    WEALD_UNROLL
    for (size_t v = 0; v < kVectors; ++v)
      store(keys + (v * kLanes), own_keys[v] = level_keys(by_row_[v].mean, by_row_[v].level, mask));

    const Criterion criterion(cells);
    Reals best = splat<Reals>(kNoGain);
    Longs best_key{};
    WEALD_UNROLL
    for (const Longs key : own_keys) {
      Edge<Reals, true> edge(nullptr, 1);
      WEALD_UNROLL
      for (size_t i = 0; i < kRows; ++i) {
        edge.weight += keep(splat<Reals>(rows_[i].weight), key >= keys[i]);
        edge.sums[0] += keep(splat<Reals>(rows_[i].sum), key >= keys[i]);
      }
      criterion.score(edge);
      const Reals gain = spoil(edge.gain, size_margin(cells, edge.weight, splat<Reals>(1.0)) < 0);
      best_key = (gain > best) | ((gain == best) & (key < best_key)) ? key : best_key;
      best = larger(gain, best);
    }
    const double gain = largest(best);
    if (gain == kNoGain ||
        !context.best.offer(net_of_chance(gain, criterion.no_split(), share, cells.size), candidate,
                            0))
      return;
    const int64_t last_left = smallest(best == gain ? best_key : splat<Longs>(INT64_MAX));
    uint32_t firsts = 0;
    uint32_t left = 0;
    WEALD_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      firsts |= mask_bits(~by_row_[v].repeats) << (v * kLanes);
      left |= mask_bits(own_keys[v] <= last_left) << (v * kLanes);
    }
    context.best.cut = std::popcount(firsts & left);
    levels.clear();
    for (uint32_t bits = (firsts & left) | ((firsts & ~left) << kRows); bits != 0; bits &= bits - 1)
      levels.push_back(static_cast<uint32_t>(levels_[std::countr_zero(bits) % kRows]));
  }

 private:
  static constexpr size_t kVectors = kRows / kLanes;

  // For a vector of rows: each one's level, and that level's sums and mean.
  struct Level {
    Longs level;
    Longs repeats = {};  // whether an earlier row has it too
    Reals weight = {};
    Reals sum = {};
    Reals mean = {};
  };

  template <class At>
  WEALD_INLINE Reals by_level(size_t v, const At& at) const {
    return gather<Reals>([&](size_t lane) { return at(levels_[(v * kLanes) + lane]); });
  }

  // These two set the means, and return ChanceTest::share.
  WEALD_INLINE double smooth(size_t feature, const NodeCells& cells, LevelMeans& means) {
    const SmoothedMean formula = means.formula(cells, cells.channels - 1);
    const LevelMeans::Priors priors = means.priors(feature, cells, cells.channels - 1);
    WEALD_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      Level& own = by_row_[v];
      own.mean = formula(own.weight, own.sum, priors.rival != nullptr, [&](bool of_rival) {
        return by_level(v, [&](size_t level) { return priors.at(of_rival, level); });
      });
    }
    return 1;
  }

  WEALD_INLINE double test(size_t feature, const NodeCells& cells, LevelMeans& means) {
    const size_t channel = cells.channels - 1;
    const ChanceTest test = means.chance_test(feature, cells);
    const LevelMeans::Priors priors = means.deviations(feature, cells, channel);
    const double* shrinkages = means.shrinkages(feature);
    SignalSums sums;
    WEALD_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      Level& own = by_row_[v];
      const Reals damping = test.damping(own.weight);
      const Reals apart = deviation(own.weight, own.sum, cells.totals[channel], cells.weight);
      own.mean = test.estimate(
          apart, by_level(v, [&](size_t level) { return priors.deviation(level); }), damping);
      sums.add(test, own.weight, damping, apart * own.mean,
               by_level(v, [&](size_t level) { return shrinkages[level]; }), ~own.repeats);
    }
    return test.share(sums.total());
  }

  int64_t levels_[kRows];
  Cell rows_[kRows];
  Level by_row_[kVectors];
};

WEALD_KERNELS_END
