// What weights mean, as in scikit-learn 1.9. With a bootstrap, sample weight times class weight is
// a row's chance of being drawn. Without one it multiplies the row's loss.
#pragma once

#include <span>
#include <vector>

#include "frame/target.h"
#include "sampling/bag.h"
#include "support/settings.h"

namespace weald {

// Multiplies each row's loss. Whole numbers multiply the counts, and so act exactly as copies do.
struct LossWeights {
  LossWeights() = default;
  explicit LossWeights(std::vector<double> weights);

  // Rows of weight zero leave the bag.
  void apply(std::vector<uint32_t>& counts) const;
  const double* real() const { return values.empty() ? nullptr : values.data(); }

  std::vector<uint32_t> copies;  // for each row, or none
  std::vector<double> values;    // for each row, or none; over 2^exponent, and so below 1
  int exponent = 0;
  double typical = 1;  // the mean of the positive values
};

struct Sampling {
  // `sample_weights` has one column, or none if there are no weights.
  Sampling(SettingsReader& reader, const Target& target, const Table& sample_weights);

  BagPlan plan;
  LossWeights loss;
  bool balances_bags = false;  // class_weight="balanced_subsample"
};

// Weights that give every class of an output the same total among `counts`, multiplied over
// outputs.
template <class Count>
std::vector<double> balancing_weights(const Target& target, std::span<const Count> counts);

}  // namespace weald
