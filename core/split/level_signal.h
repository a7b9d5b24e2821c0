// Runs a ChanceTest over the table of a node's levels, a vector of levels at a time.
#pragma once

#include "split/level_chance.h"
#include "split/level_table.h"

WEALD_KERNELS_BEGIN

// `means` gets each level's estimate, in rows of `stride` from the cells' first channel on.
// prior(channel, level) and shrinkage(level) are as in LevelTrust.
template <class Prior, class Shrinkage>
WEALD_INLINE ChanceTest::Sums add_up_signal(const ChanceTest& test, const LevelTable& table,
                                            const NodeCells& cells, const Prior& prior,
                                            const Shrinkage& shrinkage, double* means,
                                            size_t stride) {
  LongBits signal{};
  LongBits freedom{};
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
    const Reals shrinkages = gather<Reals>([&](size_t lane) { return shrinkage(levels[lane]); });
    const Longs inside = lane_numbers<Longs>() < static_cast<int64_t>(table.size() - i);
    signal += as<LongBits>(to_longs(test.signal_term(product)) & inside);
    freedom += as<LongBits>(to_longs(test.freedom_term(weight, damping, shrinkages)) & inside);
  }
  return {.levels = table.size(), .signal = total(signal), .freedom = total(freedom)};
}

// The same for a predictor that is not trusted, and so has no priors.
WEALD_INLINE ChanceTest::Sums add_up_signal(const ChanceTest& test, const LevelTable& table,
                                            const NodeCells& cells, double* means, size_t stride) {
  const auto none = [](auto... /*where*/) { return 0.0; };
  return add_up_signal(test, table, cells, none, none, means, stride);
}

WEALD_KERNELS_END
