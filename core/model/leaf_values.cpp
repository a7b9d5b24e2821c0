#include "model/leaf_values.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace weald {

// These loops are short and go in the order grown, so that their cache misses overlap.
LeafScorer::LeafScorer(const Recipe& recipe, const GrownTree& grown)
    : outputs_(recipe.target.outputs),
      grown_(grown),
      bounds_(grown.frontier.bounds),
      medians_(recipe.options.split.criterion.median_leaves),
      weights_(grown.frontier.leaves()) {
  for (size_t leaf = 0; leaf < weights_.size(); ++leaf) weights_[leaf] = grown.leaf(leaf).weight();
  if (outputs_.count > 1) return;
  simple_values_.resize(weights_.size());
  for (size_t leaf = 0; leaf < weights_.size(); ++leaf) {
    if (outputs_.classifies()) {
      const std::span<const uint32_t> rows = grown.leaf(leaf).rows;
      const uint32_t first = grown.store.classes[rows.front()];
      const bool mixed =
          first != grown.store.classes[rows.back()] || (!bounds_.empty() && outputs_.width() == 2);
      simple_values_[leaf] =
          std::bit_cast<double>(Stretch{.first = first, .size = mixed ? 1U : 0U});
    } else {
      simple_values_[leaf] = response(leaf, 0);
    }
  }
}

inline double LeafScorer::response(size_t leaf, size_t output) const {
  const double value = medians_ ? grown_.leaf(leaf).median(output) : grown_.leaf(leaf).mean(output);
  return bounds_.empty() ? value : std::clamp(value, bounds_[leaf].lower, bounds_[leaf].upper);
}

void LeafScorer::add_shares(size_t leaf, size_t output, Tree& tree) {
  const RowSet own = grown_.leaf(leaf);
  if (!bounds_.empty()) {
    const double share =
        std::clamp(own.second_class_share(), bounds_[leaf].lower, bounds_[leaf].upper);
    tree.entry_columns.insert(tree.entry_columns.end(), {0, 1});
    tree.entry_values.insert(tree.entry_values.end(), {1 - share, share});
    return;
  }
  const uint32_t* classes = own.store.classes + (output * own.store.stride);
  const size_t size = own.rows.size();
  const uint32_t* rows = own.rows.data();
  const uint32_t* counts = own.counts;
  if (output > 0) {
    order_.resize(size);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](uint32_t i) { return classes[rows[i]]; });
    rows_.clear();
    counts_.clear();
    for (const uint32_t i : order_) {
      rows_.push_back(rows[i]);
      counts_.push_back(counts[i]);
    }
    rows = rows_.data();
    counts = counts_.data();
  }
  for (size_t first = 0, end = 0; first < size; first = end) {
    while (end < size && classes[rows[end]] == classes[rows[first]]) ++end;
    tree.entry_columns.push_back(classes[rows[first]]);
    tree.entry_values.push_back(
        RowSet({rows + first, end - first}, counts + first, own.store).weight() / weights_[leaf]);
  }
}

double LeafScorer::add_entries(size_t leaf, Tree& tree) {
  const size_t first = tree.entry_values.size();
  for (size_t output = 0; output < outputs_.count; ++output) {
    if (outputs_.classifies()) {
      add_shares(leaf, output, tree);
    } else {
      tree.entry_columns.push_back(static_cast<uint32_t>(output));
      tree.entry_values.push_back(response(leaf, output));
    }
  }
  if (tree.entry_values.size() > INT32_MAX)
    refuse("a tree's leaves hold more than ", INT32_MAX, " values; limit its size");
  return std::bit_cast<double>(
      Stretch{.first = static_cast<uint32_t>(first),
              .size = static_cast<uint32_t>(tree.entry_values.size() - first)});
}

}  // namespace weald
