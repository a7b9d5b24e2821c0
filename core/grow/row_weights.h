// What weights mean, as in scikit-learn 1.9. With a bootstrap, sample weight times class weight is
// a row's chance of being drawn. Without one, and with groups or a sampler, it multiplies the row's
// loss.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "frame/target.h"
#include "sampling/bag.h"
#include "support/settings.h"

namespace weald {

// Multiplies each row's loss. Whole numbers multiply the counts, and so act exactly as copies do.
struct LossWeights {
  LossWeights() = default;
  // `bagged` says that rows may be drawn more than once, so that whole weights could overflow.
  LossWeights(std::vector<double> weights, bool bagged);

  // Rows of weight zero leave the bag.
  void apply(std::vector<uint32_t>& counts) const;
  const double* real() const { return values.empty() ? nullptr : values.data(); }

  std::vector<uint32_t> copies;  // for each row, or none
  std::vector<double> values;    // for each row, or none; over 2^exponent, and so below 1
  int exponent = 0;
  double typical = 1;  // the mean of the positive values
};

// Each tree's rows, from a host's sampler.
using GivenBags = std::vector<std::shared_ptr<const BagPlan>>;

struct Sampling {
  // `sample_weights` and `groups` have one column, or none if they are not given.
  Sampling(SettingsReader& reader, const Target& target, const Table& sample_weights,
           const Table& groups, GivenBags bags, uint64_t seed);

  bool leaves_rows_out() const { return plan->draws > 0 || !given_bags.empty(); }
  // The loss weights of one tree, if `balances_bags`.
  LossWeights balanced_loss(const Target& target, std::span<const uint32_t> counts) const;
  // What each row weighs in a histogram of the predictors.
  std::vector<uint32_t> copies() const;

  std::shared_ptr<const BagPlan> plan;
  GivenBags given_bags;  // for the new trees; they replace the plan
  LossWeights loss;
  std::vector<double>
      class_factors;           // that class_weight came to, by column of a prediction; or none
  bool balances_bags = false;  // class_weight="balanced_subsample"
};

}  // namespace weald
