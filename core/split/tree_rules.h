// What both searches do before and after looking at a node's candidates: put its rows and its
// limits on one scale, and judge the best cut's gain.
#pragma once

#include <vector>

#include "split/node_search.h"
#include "split/rounding.h"

WEALD_KERNELS_BEGIN

class TreeRules {
 public:
  explicit TreeRules(const SplitInputs& inputs)
      : options_(inputs.options),
        smooths_(options_.category_smoothing > 0 && !inputs.frame.schema().categories.empty()) {
    for (const CriterionEntry& entry :
         list_criteria(Criteria{}, inputs.target.outputs.classifies())) {
      if (entry.traits.name == options_.criterion.name) criterion_ = entry;
    }
  }

  const CriterionEntry& criterion() const { return criterion_; }

  // `spare` is used only if the root's cells need not be kept.
  TreeScale begin_tree(NodeRows root, double typical_weight, Rounder& rounder, NodeCells& spare) {
    NodeCells& cells = smooths_ ? root_cells_ : spare;
    if (!rounder.round(root, cells)) return {};
    if (smooths_) {
      root_rows_.assign(root.rows, root.rows + root.size);
      root_ = {
          .rows = root_rows_.data(), .counts = nullptr, .size = root.size, .store = root.store};
    }
    typical_weight_ = typical_weight;
    root_weight_ = cells.weight;
    root_weight_exponent_ = cells.weight_exponent;
    // Gains are scaled as if the responses spanned about 1, so they neither overflow nor vanish.
    gain_exponent_ =
        criterion_.response_power * (exponent_above(cells.top) - cells.response_exponent);
    least_gain_ = scaled(options_.least_decrease, -gain_exponent_) * (1 - 0x1p-40);
    if (!options_.measures_root) return {.gain_exponent = gain_exponent_};
    criterion_.prepare(root, cells);
    return {.gain_exponent = gain_exponent_,
            .impurity = in_tree_units(criterion_.impurity(cells), cells)};
  }

  // Call for each worker, after the other begin_tree. `runs` is null if the frame is dense.
  void begin_tree(SearchScratch& scratch, const RunColumns* runs) const {
    if (smooths_) scratch.tables.means().begin_tree(root_, root_cells_, typical_weight_, runs);
  }

  // Returns false if the node is pure.
  WEALD_INLINE bool prepare(const OpenNode& node, Rounder& rounder, NodeCells& cells) const {
    if (!rounder.round(node.rows, cells)) return false;
    criterion_.prepare(node.rows, cells);
    cells.least_rows = options_.least_leaf_rows;
    if (options_.least_leaf_share > 0) {
      cells.least_weight = scaled(options_.least_leaf_share * root_weight_,
                                  cells.weight_exponent - root_weight_exponent_);
    }
    if (!options_.directions.empty()) {
      cells.directions = options_.directions.data();
      cells.bounds = cells.scaled_bounds = node.bounds;
      if (!cells.classes) {
        Scale(cells.response_exponent).measure(cells.scaled_bounds.lower, cells.origins[0]);
        Scale(cells.response_exponent).measure(cells.scaled_bounds.upper, cells.origins[0]);
      }
    }
    return true;
  }

  // Two rows can be split in one way only, so the first candidate wins unless it is constrained.
  WEALD_INLINE size_t candidates_wanted(const OpenNode& node) const {
    return node.rows.size == 2 && options_.directions.empty() ? 1 : options_.draw.most;
  }

  // The gain to record, or a negative number if the node is to be a leaf.
  WEALD_INLINE double judge(const OpenNode& node, const NodeCells& cells,
                            const BestCut& best) const {
    if (best.gain == kNoGain) return -1;
    const double gain = in_tree_units(criterion_.decrease(cells, best.gain), cells);
    const bool too_little =
        options_.least_gain_ratio > 0 && gain <= options_.least_gain_ratio * node.parent_gain;
    return gain < least_gain_ || too_little ? -1 : gain;
  }

 private:
  WEALD_INLINE double in_tree_units(double impurity, const NodeCells& cells) const {
    const int exponent = root_weight_exponent_ - cells.weight_exponent -
                         (criterion_.response_power * cells.response_exponent) - gain_exponent_;
    return scaled(larger(impurity, 0.0) / (root_weight_ * static_cast<double>(cells.outputs)),
                  exponent);
  }

  const SplitOptions& options_;
  bool smooths_;
  CriterionEntry criterion_{};

  // These are kept only to smooth categories.
  NodeCells root_cells_;
  std::vector<uint32_t> root_rows_;
  NodeRows root_{};
  double typical_weight_ = 1;

  double root_weight_ = 1;
  int root_weight_exponent_ = 0;
  int gain_exponent_ = 0;
  double least_gain_ = 0;
};

WEALD_KERNELS_END
