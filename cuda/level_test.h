// The sums by which a predictor's levels are ordered, in a node or in the root, and the test of
// many levels against chance. They are what LevelMeans and add_up_signal find on the CPU.
#pragma once

#include "level.h"
#include "split/level_chance.h"
#include "split/level_keys.h"

namespace weald::gpu {

// A node's channels, or, if it folds them, the folded classes that are present.
class Channels {
 public:
  // `columns` are those of the node's own `count` channels.
  WEALD_SHARED Channels(const Data& data, const uint32_t* columns, size_t count, bool many_levels)
      : columns_(columns),
        own_count_(count),
        count_(count),
        outputs_(data.outputs),
        folds_(many_levels && data.classes != nullptr && data.width > kMostFoldedClasses) {
    if (!folds_) return;
    uint32_t present = 0;
    for (size_t c = 0; c < count; ++c) present |= 1U << folded_column(columns[c]);
    count_ = 0;
    for (uint32_t column = 0; column < kMostFoldedClasses; ++column) {
      if (((present >> column) & 1) != 0) folded_[count_++] = static_cast<uint8_t>(column);
    }
  }

  WEALD_SHARED size_t count() const { return count_; }
  WEALD_SHARED bool one_channel() const { return outputs_ == 1 && count_ <= 2; }
  WEALD_SHARED size_t first() const { return one_channel() ? count_ - 1 : 0; }

  // `of_own` maps one of the node's own channels to its sum.
  template <class OfOwn>
  WEALD_SHARED double sum(size_t channel, const OfOwn& of_own) const {
    if (!folds_) return of_own(channel);
    double total = 0;
    for (size_t c = 0; c < own_count_; ++c)
      total += folded_column(columns_[c]) == folded_[channel] ? of_own(c) : 0;
    return total;
  }

  // The same, from an array with an entry for each of the `width` columns of a prediction.
  WEALD_SHARED double pick(size_t channel, const uint64_t* by_column, size_t width) const {
    if (!folds_) return static_cast<double>(by_column[columns_[channel]]);
    uint64_t total = 0;
    for (size_t column = folded_[channel]; column < width; column += kMostFoldedClasses)
      total += by_column[column];
    return static_cast<double>(total);
  }

 private:
  const uint32_t* columns_;
  size_t own_count_;
  size_t count_;
  size_t outputs_;
  bool folds_;
  uint8_t folded_[kMostFoldedClasses] = {};
};

WEALD_SHARED inline Channels channels_of(const Level& level, size_t node, bool many_levels) {
  return {level.data, level.columns + (node * level.data.width), level.cells[node].channels,
          many_levels};
}

// A channel's total in the node.
WEALD_SHARED inline double total_of(const Level& level, size_t node, const Channels& channels,
                                    size_t channel) {
  const uint64_t* totals = level.totals + (node * level.data.width);
  return channels.sum(channel, [=](size_t c) { return static_cast<double>(totals[c]); });
}

// Adds one level to `sums`. own(channel) is its deviation in the node, and prior(channel) its
// prior. keep(channel, estimate) is told the result.
template <class Own, class Prior, class Keep>
WEALD_SHARED void add_level(const ChanceTest& test, const Channels& channels, double weight,
                            double shrinkage, const Own& own, const Prior& prior, const Keep& keep,
                            ChanceTest::Sums& sums) {
  const double damping = test.damping(weight);
  double product = 0;
  for (size_t c = channels.first(); c < channels.count(); ++c) {
    const double estimate = test.estimate(own(c), prior(c), damping);
    keep(c, estimate);
    product += own(c) * estimate;
  }
  ++sums.levels;
  sums.signal += static_cast<uint64_t>(test.signal_term(product));
  sums.freedom += static_cast<uint64_t>(test.freedom_term(weight, damping, shrinkage));
}

// For a level that holds the root alone, once the root's sums are kept.
WEALD_SHARED inline LevelTrust find_trust(const Level& root, uint32_t feature) {
  const Data& data = root.data;
  const Cells& cells = root.cells[0];
  const Channels channels = channels_of(root, 0, true);
  const ChanceTest test(cells, cells, {});
  ChanceTest::Sums sums;
  for (uint32_t level = 0; level < data.facts[feature].levels; ++level) {
    const uint64_t* fields = root.root_fields(feature, level);
    if (fields[0] == 0) continue;
    const auto weight = static_cast<double>(fields[0]);
    const auto own = [&](size_t c) {
      return deviation(weight, channels.pick(c, fields + 1, data.width),
                       total_of(root, 0, channels, c), cells.weight);
    };
    add_level(
        test, channels, weight, 0, own, [](size_t /*c*/) { return 0.0; },
        [](size_t /*c*/, double /*estimate*/) {}, sums);
  }
  return test.trust(sums, data.smoothing);
}

}  // namespace weald::gpu
