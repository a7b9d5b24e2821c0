// Orders a node's levels by their mean, or along their first principal axis if there are several
// channels.
#pragma once

#include <span>

#include "split/level_means.h"
#include "split/principal_axis.h"
#include "support/key_sorter.h"

WEALD_KERNELS_BEGIN

class LevelOrder {
 public:
  LevelOrder(const Frame& frame, LevelMeans& means) : frame_(frame), level_means_(means) {}

  // For a predictor that is tested against chance, this comes first. It returns ChanceTest::share.
  // Here and below, `cells` are those that the table was filled from.
  double test(size_t feature, const LevelTable& table, const NodeCells& cells) {
    return level_means_.estimate(feature, table, cells, reserve_means(table, cells),
                                 table.size() + kLanes);
  }

  // Positions in `table`.
  std::span<const uint32_t> by_mean(size_t feature, const LevelTable& table,
                                    const NodeCells& cells) {
    const size_t stride = table.size() + kLanes;
    const size_t first = cells.first_channel();
    double* means = reserve_means(table, cells);
    for (size_t c = first; !level_means_.tests(feature) && c < cells.channels; ++c) {
      find_means(feature, table, cells, c, means + ((c - first) * stride));
    }
    if (!cells.one_channel()) {
      project_on_principal_axis(by_level(table).data(), table.size(), table.field(kBeforeWeight),
                                cells.channels, stride, means,
                                axis_memory_.reserve(table.size() + cells.channels));
    }
    const auto level_bits = splat<Longs>(level_mask(frame_.column(feature).top_rank()));
    return by_key(table, [&](size_t i, Longs levels) {
      return level_keys(load<Reals>(means + i), levels, level_bits);
    });
  }

  std::span<const uint32_t> by_level(const LevelTable& table) {
    return by_key(table, [&](size_t /*i*/, Longs levels) { return as<Longs>(to_reals(levels)); });
  }

 private:
  static constexpr size_t kMostCounted = 56;  // beyond this, sorting beats counting lesser keys

  WEALD_INLINE double* reserve_means(const LevelTable& table, const NodeCells& cells) {
    return means_.reserve((cells.channels - cells.first_channel()) * (table.size() + kLanes));
  }

  template <class KeysAt>
  WEALD_INLINE std::span<const uint32_t> by_key(const LevelTable& table, const KeysAt& keys_at) {
    const size_t size = table.size();
    int64_t* keys = keys_.reserve(size + (2 * kLanes));
    uint32_t* order = order_.reserve(size + (2 * kLanes));
    for (size_t i = 0; i < size; i += kLanes)
      store(keys + i, keys_at(i, widen(load<HalfInts>(table.levels() + i))));
    if (size > kMostCounted) {
      sorter_.sort({keys, size}, order);
      return {order, size};
    }
    for (size_t i = 0; i < size; i += 2 * kLanes) {
      // Lanes past the end get the greatest key, and so land on the spare entry.
      Longs own[2];
      Longs lesser[2] = {};
      WEALD_UNROLL
      for (size_t half = 0; half < 2; ++half) {
        const auto at = static_cast<int64_t>(i + (half * kLanes));
        own[half] = lane_numbers<Longs>() + at < static_cast<int64_t>(size)
                        ? load<Longs>(keys + at)
                        : splat<Longs>(INT64_MAX);
      }
      for (size_t j = 0; j < size; ++j) {
        lesser[0] -= own[0] > keys[j];
        lesser[1] -= own[1] > keys[j];
      }
      WEALD_UNROLL
      for (size_t lane = 0; lane < 2 * kLanes; ++lane)
        order[lesser[lane / kLanes][lane % kLanes]] = static_cast<uint32_t>(i + lane);
    }
    return {order, size};
  }

  WEALD_INLINE void find_means(size_t feature, const LevelTable& table, const NodeCells& cells,
                               size_t channel, double* means) {
    const SmoothedMean formula = level_means_.formula(cells, channel);
    const LevelMeans::Priors priors = level_means_.priors(feature, cells, channel);
    for (size_t i = 0; i < table.size(); i += kLanes) {
      const auto prior = [&](bool of_rival) {
        return gather<Reals>(
            [&](size_t lane) { return priors.at(of_rival, table.levels()[i + lane]); });
      };
      store(means + i, formula(load<Reals>(table.field(kBeforeWeight) + i),
                               load<Reals>(table.field(kBeforeSums + channel) + i),
                               priors.rival != nullptr, prior));
    }
  }

  const Frame& frame_;
  LevelMeans& level_means_;
  Buffer<double> means_;  // channels x positions
  Buffer<double> axis_memory_;
  Buffer<int64_t> keys_;
  Buffer<uint32_t> order_;
  KeySorter sorter_;
};

WEALD_KERNELS_END
