// Runs a ChanceTest over a node's levels, a vector of levels at a time.
#pragma once

#include <bit>

#include "split/level_chance.h"
#include "split/level_table.h"

WEALD_KERNELS_BEGIN

class SignalSums {
 public:
  // Only the lanes in `counted` are added.
  WEALD_INLINE void add(const ChanceTest& test, Reals weight, Reals damping, Reals product,
                        Reals shrinkage, Longs counted) {
    levels_ += std::popcount(mask_bits(counted));
    signal_ += as<LongBits>(to_longs(test.signal_term(product)) & counted);
    freedom_ += as<LongBits>(to_longs(test.freedom_term(weight, damping, shrinkage)) & counted);
  }
  WEALD_INLINE ChanceTest::Sums total() const {
    return {.levels = levels_, .signal = weald::total(signal_), .freedom = weald::total(freedom_)};
  }

 private:
  size_t levels_ = 0;
  LongBits signal_{};
  LongBits freedom_{};
};

// `means` gets each level's estimate, in rows of `stride` from the cells' first channel on.
// prior(channel, level) and shrinkage(level) are as in LevelTrust.
template <class Prior, class Shrinkage>
WEALD_INLINE ChanceTest::Sums add_up_signal(const ChanceTest& test, const LevelTable& table,
                                            const NodeCells& cells, const Prior& prior,
                                            const Shrinkage& shrinkage, double* means,
                                            size_t stride) {
  SignalSums sums;
  const size_t first = cells.first_channel();
  for (size_t i = 0; i < table.size(); i += kLanes) {
    const uint32_t* levels = table.levels() + i;
    const auto weight = load<Reals>(table.field(kBeforeWeight) + i);
    const Reals damping = test.damping(weight);
    Reals product{};
    for (size_t c = first; c < cells.channels; ++c) {
      const Reals own = deviation(weight, load<Reals>(table.field(kBeforeSums + c) + i),
                                  cells.totals[c], cells.weight);
      const Reals estimate = test.estimate(
          own, gather<Reals>([&](size_t lane) { return prior(c, levels[lane]); }), damping);
      store(means + ((c - first) * stride) + i, estimate);
      product += own * estimate;
    }
    sums.add(test, weight, damping, product,
             gather<Reals>([&](size_t lane) { return shrinkage(levels[lane]); }),
             lane_numbers<Longs>() < static_cast<int64_t>(table.size() - i));
  }
  return sums.total();
}

// The same for a predictor that is not trusted, and so has no priors.
WEALD_INLINE ChanceTest::Sums add_up_signal(const ChanceTest& test, const LevelTable& table,
                                            const NodeCells& cells, double* means, size_t stride) {
  const auto none = [](auto... /*where*/) { return 0.0; };
  return add_up_signal(test, table, cells, none, none, means, stride);
}

WEALD_KERNELS_END
