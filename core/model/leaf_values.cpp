#include "model/leaf_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

// The weight of a leaf's rows at positions at(0), ..., at(size - 1).
template <class At>
double sum_weights(std::span<const uint32_t> rows, std::span<const uint32_t> counts,
                   const double* real, size_t size, const At& at) {
  if (real == nullptr) {
    int64_t sum = 0;
    for (size_t i = 0; i < size; ++i) sum += counts[at(i)];
    return static_cast<double>(sum);
  }
  double heaviest = 0;
  for (size_t i = 0; i < size; ++i) heaviest = std::max(heaviest, real[rows[at(i)]]);
  WideSum sum(heaviest);
  for (size_t i = 0; i < size; ++i) sum.add(real[rows[at(i)]], counts[at(i)]);
  return sum.total();
}

}  // namespace

LeafScorer::LeafScorer(const Target& target, const GrownTree& grown)
    : target_(target),
      frontier_(grown.frontier),
      real_weights_(grown.weights.real()),
      weights_(frontier_.leaves()) {
  for (size_t leaf = 0; leaf < weights_.size(); ++leaf) {
    const auto rows = frontier_.rows(leaf);
    weights_[leaf] = sum_weights(rows, frontier_.counts(leaf), real_weights_, rows.size(),
                                 [](size_t i) { return i; });
  }
  if (target.outputs.count > 1) return;
  simple_values_.resize(weights_.size());
  for (size_t leaf = 0; leaf < weights_.size(); ++leaf) {
    if (target.outputs.classifies()) {
      const uint32_t first = target.classes(0)[frontier_.rows(leaf).front()];
      const bool mixed = first != target.classes(0)[frontier_.rows(leaf).back()];
      simple_values_[leaf] =
          std::bit_cast<double>(Stretch{.first = first, .size = mixed ? 1U : 0U});
    } else {
      simple_values_[leaf] = mean(leaf, 0);
    }
  }
}

double LeafScorer::mean(size_t leaf, size_t output) const {
  const auto rows = frontier_.rows(leaf);
  const auto counts = frontier_.counts(leaf);
  const double* y = target_.responses(output);
  double low = y[rows[0]];
  if (rows.size() == 1) return low;
  double high = low;
  for (const uint32_t row : rows) {
    low = std::min(low, y[row]);
    high = std::max(high, y[row]);
  }
  if (low == high) return low;
  WideSum sum(std::max(-low, high));
  if (real_weights_ == nullptr) {
    for (size_t i = 0; i < rows.size(); ++i) sum.add(y[rows[i]], counts[i]);
    return sum.divided_by(static_cast<int64_t>(weights_[leaf]));
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    sum.add(y[rows[i]] * std::min(1.0, real_weights_[rows[i]] * counts[i] / weights_[leaf]));
  }
  return std::clamp(sum.total(), low, high);
}

void LeafScorer::add_shares(size_t leaf, size_t output, Tree& tree) {
  const auto rows = frontier_.rows(leaf);
  const auto column_at = [&](size_t position) { return target_.classes(output)[rows[position]]; };
  order_.resize(rows.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (output > 0) std::ranges::sort(order_, {}, column_at);
  for (size_t first = 0, end = 0; first < rows.size(); first = end) {
    const uint32_t column = column_at(order_[first]);
    while (end < rows.size() && column_at(order_[end]) == column) ++end;
    const double weight = sum_weights(rows, frontier_.counts(leaf), real_weights_, end - first,
                                      [&](size_t i) { return order_[first + i]; });
    tree.entry_columns.push_back(column);
    tree.entry_values.push_back(weight / weights_[leaf]);
  }
}

double LeafScorer::score(size_t leaf, Tree& tree) {
  const Outputs& outputs = target_.outputs;
  if (outputs.count == 1 &&
      (!outputs.classifies() || std::bit_cast<Stretch>(simple_values_[leaf]).size == 0)) {
    return simple_values_[leaf];
  }
  const size_t first = tree.entry_values.size();
  for (size_t output = 0; output < outputs.count; ++output) {
    if (outputs.classifies()) {
      add_shares(leaf, output, tree);
    } else {
      tree.entry_columns.push_back(static_cast<uint32_t>(output));
      tree.entry_values.push_back(mean(leaf, output));
    }
  }
  if (tree.entry_values.size() > INT32_MAX)
    refuse("a tree's leaves hold more than ", INT32_MAX, " values; limit its size");
  return std::bit_cast<double>(
      Stretch{.first = static_cast<uint32_t>(first),
              .size = static_cast<uint32_t>(tree.entry_values.size() - first)});
}

}  // namespace weald
