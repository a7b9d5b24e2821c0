// Puts every node's gain on the one scale of its tree, and judges whether it is enough. The CPU
// and the GPU share it.
#pragma once

#include "split/node_cells.h"
#include "split/splitter.h"
#include "support/fixed_point.h"

namespace weald {

class GainUnits {
 public:
  GainUnits() = default;

  // Gains are scaled as if the responses spanned about 1, so they neither overflow nor vanish.
  GainUnits(const SplitOptions& options, int response_power, const NodeCells& root)
      : least_weight_(options.least_leaf_share * root.weight),
        least_gain_ratio_(options.least_gain_ratio),
        response_power_(response_power),
        root_weight_(root.weight),
        root_weight_exponent_(root.weight_exponent),
        outputs_(static_cast<double>(root.outputs)),
        exponent_(response_power * (exponent_above(root.top) - root.response_exponent)),
        least_gain_(scaled(options.least_decrease, -exponent_) * (1 - 0x1p-40)),
        least_node_gain_(scaled(options.least_node_decrease, -exponent_)) {}

  int exponent() const { return exponent_; }

  // What each child must weigh, on the scale of a node.
  WEALD_INLINE double least_weight(int weight_exponent) const {
    return least_weight_ > 0 ? scaled(least_weight_, weight_exponent - root_weight_exponent_) : 1;
  }

  // `cells` gives the exponents of the node whose impurity this is.
  template <class Cells>
  WEALD_INLINE double of(double impurity, const Cells& cells) const {
    const int exponent = root_weight_exponent_ - cells.weight_exponent -
                         (response_power_ * cells.response_exponent) - exponent_;
    return scaled((impurity > 0 ? impurity : 0) / (root_weight_ * outputs_), exponent);
  }

  // The gain to record, or a negative number if the node is to be a leaf.
  template <class Cells>
  WEALD_INLINE double judge(double decrease, const Cells& cells, double parent_gain) const {
    const double gain = of(decrease, cells);
    if (least_node_gain_ > 0) {
      const double share =
          scaled(cells.weight / root_weight_, root_weight_exponent_ - cells.weight_exponent);
      if (gain < least_node_gain_ * share * (1 - 0x1p-40)) return -1;
    }
    const bool too_little = least_gain_ratio_ > 0 && gain <= least_gain_ratio_ * parent_gain;
    return gain < least_gain_ || too_little ? -1 : gain;
  }

 private:
  double least_weight_ = 0;
  double least_gain_ratio_ = 0;
  int response_power_ = 0;
  double root_weight_ = 1;
  int root_weight_exponent_ = 0;
  double outputs_ = 1;
  int exponent_ = 0;
  double least_gain_ = 0;
  double least_node_gain_ = 0;
};

}  // namespace weald
