// Adds up the levels of several categorical predictors at once, one in each lane, for a node with
// one channel.
#pragma once

#include "split/level_keys.h"
#include "split/sums.h"

WEALD_KERNELS_BEGIN

class LevelLanes {
 public:
  // `feature` maps each lane to a predictor with at most `count` levels, and at most kFewLevels.
  // Only the first `lanes` are wanted; the others may be left empty.
  template <class Sums, class Feature>
  WEALD_INLINE void add_up(const Frame& frame, NodeRows node, const NodeCells& cells,
                           const Feature& feature, size_t lanes, size_t count, Reals* weights,
                           Reals* totals) {
    using Entry = typename Sums::Entry;
    const Sums sums(cells);
    auto* __restrict histogram =
        reinterpret_cast<Entry*>(histogram_.reserve_zeroed(2 * kPlaneSize * sizeof(Entry)));
    if (node.size < kShortNode || lanes > 2) {
      fill<kLanes>(frame, node, cells, sums, feature, histogram);
    } else if (lanes == 2) {
      fill<2>(frame, node, cells, sums, feature, histogram);
    } else {
      fill<1>(frame, node, cells, sums, feature, histogram);
    }
    const Edge<Reals, true> none(nullptr, 1);
    Edge<Reals, true> level_sums(nullptr, 1);
    PerChannel<Reals, true> rises(nullptr);
    for (size_t level = 0; level < count; ++level) {
      sums.take_bucket(histogram + (level * kLanes), kPlaneSize, none, level_sums, rises);
      weights[level] = level_sums.weight;
      totals[level] = level_sums.sums[0];
    }
  }

 private:
  static constexpr size_t kPlaneSize = kFewLevels * kLanes;
  static constexpr size_t kShortNode =
      24;  // rows that do not repay a choice that is hard to predict

  template <size_t kCount, class Sums, class Feature>
  WEALD_INLINE static void fill(const Frame& frame, NodeRows node, const NodeCells& cells,
                                const Sums& sums, const Feature& feature,
                                typename Sums::Entry* __restrict histogram) {
    using Entry = typename Sums::Entry;
    const uint8_t* ranks[kCount];
    WEALD_UNROLL
    for (size_t lane = 0; lane < kCount; ++lane)
      ranks[lane] = node.ranks(frame, feature(lane)).data;
    const size_t step = node.ranks(frame, feature(0)).step;
    const uint32_t* slots = cells.slots.data();
    for (size_t i = 0; i < node.size; ++i) {
      // Responses need no bound here, so they may go to either plane.
      Entry* plane = histogram + ((std::is_same_v<Entry, Pair> ? i % 2 : slots[i]) * kPlaneSize);
      const Entry entry = sums.entry(0, i);
      const size_t offset = node.rows[i] * step;
      WEALD_UNROLL
      for (size_t lane = 0; lane < kCount; ++lane)
        plane[(ranks[lane][offset] * kLanes) + Sums::place(lane)] += entry;
    }
  }

  Buffer<uint8_t> histogram_;  // all zero between calls
};

WEALD_KERNELS_END
