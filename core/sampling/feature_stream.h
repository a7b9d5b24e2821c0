// Hands out a node's predictors in its random order, a few at a time.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "sampling/draw_options.h"
#include "sampling/feature_order.h"
#include "support/logarithm.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

class FeatureStream {
 public:
  static constexpr uint32_t kBatch = 16;
  // Numbers from `features` up to FeatureOrder::positions(features) stand for no predictor.
  using Batch = std::array<uint32_t, kBatch>;

  WEALD_INLINE FeatureStream(RandomKey node, uint32_t features, const DrawOptions& options)
      : options_(&options),
        node_(node),
        features_(features),
        positions_(FeatureOrder::positions(features)),
        order_(node, positions_) {}

  const FeatureOrder& order() const { return order_; }

  // Returns false at the end.
  WEALD_INLINE bool next(Batch& batch) {
    if (position_ == positions_) return false;
    WEALD_UNROLL
    for (uint32_t i = 0; i < kBatch; i += kWords)
      store(&batch[i], order_.at(lane_numbers<Words>() + (position_ + i)));
    if (!options_->is_plain()) [[unlikely]]
      adjust(batch);
    position_ += kBatch;
    return true;
  }

 private:
  [[gnu::noinline]] void adjust(Batch& batch) {
    if (options_->weights.empty()) {
      for (uint32_t& feature : batch) {
        if (feature < features_ && !wins_chance(node_, feature, options_->chances[feature]))
          feature = features_;
      }
      return;
    }
    if (position_ == raced_.size())
      race(node_.derive(Purpose::kFeatureChance),
           std::max<size_t>(2 * options_->most, 2 * raced_.size()));
    std::copy_n(&raced_[position_], kBatch, batch.begin());
  }

  // Weighted draws without replacement: each predictor arrives after an exponential wait, at a rate
  // equal to its weight. Keeps the first `count` to arrive, in whole batches.
  void race(RandomKey key, size_t count) {
    std::vector<std::pair<double, uint32_t>> arrivals;
    arrivals.reserve(features_);
    for (uint32_t feature = 0; feature < features_; ++feature) {
      const double weight = options_->weights[feature];
      if (weight > 0) arrivals.emplace_back(-logarithm(1 - key.unit(feature)) / weight, feature);
    }
    raced_.assign((count + kBatch - 1) / kBatch * kBatch, features_);
    const auto end =
        arrivals.begin() + static_cast<ptrdiff_t>(std::min(raced_.size(), arrivals.size()));
    std::nth_element(arrivals.begin(), end, arrivals.end());
    std::sort(arrivals.begin(), end);
    for (ptrdiff_t i = 0; i < end - arrivals.begin(); ++i) raced_[i] = arrivals[i].second;
  }

  const DrawOptions* options_;
  RandomKey node_;
  uint32_t features_;
  uint32_t positions_;
  uint32_t position_ = 0;
  FeatureOrder order_;
  std::vector<uint32_t> raced_;
};

WEALD_KERNELS_END
