// What both searches do before and after looking at a node's candidates: put its rows and its
// limits on one scale, and judge the best cut's gain.
#pragma once

#include <vector>

#include "split/gain_units.h"
#include "split/node_noise.h"
#include "split/node_search.h"
#include "split/rounding.h"

WEALD_KERNELS_BEGIN

class TreeRules {
 public:
  // `tabulates_numbers` says that numeric predictors too are searched by tables of their values.
  TreeRules(const SplitInputs& inputs, bool tabulates_numbers)
      : options_(inputs.options),
        root_sums_(inputs.root_sums),
        smooths_(options_.category_smoothing > 0 && !inputs.frame.schema().categories.empty()) {
    for (const CriterionEntry& entry :
         list_criteria(Criteria{}, inputs.target.outputs.classifies())) {
      if (entry.traits.name == options_.criterion.name) criterion_ = entry;
    }
    bool many_levels = false;
    for (const auto& [feature, levels] : inputs.frame.schema().categories)
      many_levels = many_levels || has_many_levels(inputs.frame.column(feature));
    tests_ = smooths_ && many_levels;
    folds_ = (many_levels || tabulates_numbers) && inputs.target.outputs.classifies() &&
             inputs.target.outputs.width() > kMostFoldedClasses;
  }

  // Whether a node may decline some predictor.
  bool tests() const { return tests_; }

  const CriterionEntry& criterion() const { return criterion_; }

  // `spare` is used only if the root's cells need not be kept.
  TreeScale begin_tree(NodeRows root, double typical_weight, Rounder& rounder, NodeCells& spare) {
    NodeCells& cells = smooths_ ? root_cells_ : spare;
    if (!rounder.round(root, cells)) return {};
    if (smooths_) {
      if (folds_) fold_classes(cells);
      measure(cells);
      root_rows_.assign(root.rows, root.rows + root.size);
      root_ = {
          .rows = root_rows_.data(), .counts = nullptr, .size = root.size, .store = root.store};
    }
    typical_weight_ = typical_weight;
    units_ = GainUnits(options_, criterion_.response_power, cells);
    if (!options_.measures_root) return {.gain_exponent = units_.exponent()};
    criterion_.prepare(root, cells);
    return {.gain_exponent = units_.exponent(),
            .impurity = units_.of(criterion_.impurity(cells), cells)};
  }

  // Call for each worker, after the other begin_tree. `runs` is null if the frame is dense.
  void begin_tree(SearchScratch& scratch, const RunColumns* runs) const {
    if (!smooths_) return;
    scratch.tables.means().begin_tree(root_, root_cells_, typical_weight_, runs);
    if (root_sums_ != nullptr) scratch.tables.means().adopt(*root_sums_);
  }

  // Returns false if the node is pure.
  WEALD_INLINE bool prepare(const OpenNode& node, Rounder& rounder, NodeCells& cells) const {
    if (!rounder.round(node.rows, cells)) return false;
    criterion_.prepare(node.rows, cells);
    cells.least_rows = options_.least_leaf_rows;
    if (folds_) fold_classes(cells);
    if (options_.least_leaf_share > 0)
      cells.least_weight = units_.least_weight(cells.weight_exponent);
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

  // After prepare, and before any predictor is tested against chance.
  void measure(NodeCells& cells) const {
    if (tests_) measure_noise(folds_ ? *cells.folded : cells);
  }

  // Two rows can be split in one way only, so the first candidate wins unless it is constrained.
  WEALD_INLINE size_t candidates_wanted(const OpenNode& node) const {
    return node.rows.size == 2 && options_.directions.empty() ? 1 : options_.draw.most;
  }

  // The gain to record, or a negative number if the node is to be a leaf.
  WEALD_INLINE double judge(const OpenNode& node, const NodeCells& cells,
                            const BestCut& best) const {
    if (best.gain == kNoGain) return -1;
    return units_.judge(criterion_.decrease(cells, best.gain), cells, node.parent_gain);
  }

 private:
  const SplitOptions& options_;
  const RootSums* root_sums_;
  bool smooths_;
  bool tests_ = false;
  bool folds_ = false;
  CriterionEntry criterion_{};
  GainUnits units_;

  // These are kept only to smooth categories.
  NodeCells root_cells_;
  std::vector<uint32_t> root_rows_;
  NodeRows root_{};
  double typical_weight_ = 1;
};

WEALD_KERNELS_END
