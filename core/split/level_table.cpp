#include "split/level_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/fixed_point.h"

namespace weald {

void LevelTable::fill(const FrameColumn& column, RankView ranks, NodeRows node,
                      const NodeCells& cells) {
  const size_t most = std::min<size_t>(node.size, column.top_rank() + 1);
  const size_t record_size = record_size_ = kSums + cells.channels;
  uint32_t* __restrict number_of = number_of_.reserve_zeroed(column.top_rank() + 1);
  uint32_t* __restrict levels = levels_.reserve(most + 1);
  int64_t* __restrict records = records_.reserve(most * record_size);
  std::fill_n(records, most * record_size, 0);
  uint32_t size = 0;
  for (size_t i = 0; i < node.size; ++i) {
    const uint32_t level = levels[size] = ranks[node.rows[i]];
    const uint32_t known = number_of[level];
    size += static_cast<uint32_t>(known == 0);
    const uint32_t number = number_of[level] = known == 0 ? size : known;
    int64_t* record = records + ((number - 1) * record_size);
    const int64_t weight = cells.classes ? cells.weights[i] : static_cast<int64_t>(cells.pairs[i].weight);
    ++record[kRows];
    record[kWeight] += weight;
    for (size_t output = 0, at = i; output < cells.outputs; ++output, at += cells.stride) {
      if (cells.classes) {
        record[kSums + cells.slots[at]] += weight;
      } else {
        record[kSums + output] += static_cast<int64_t>(cells.pairs[at].sum);
      }
    }
  }
  size_ = size;
  for (size_t i = 0; i < size; ++i) number_of[levels[i]] = 0;
}

void LevelOrder::begin_tree(NodeRows root, const NodeCells& cells, double row_weight) {
  root_ = root;
  root_cells_ = &cells;
  row_weight_ = row_weight;
  root_means_.clear();
}

const std::vector<double>& LevelOrder::root_means(size_t feature) {
  std::vector<double>& means = root_means_[feature];
  if (means.empty()) {
    const size_t channels = root_cells_->channels;
    const FrameColumn& column = frame_.column(feature);
    root_table_.fill(column, frame_.ranks(feature, root_.size), root_, *root_cells_);
    means.resize((column.top_rank() + size_t{1}) * channels);
    for (size_t i = 0; i < root_table_.size(); ++i) {
      for (size_t c = 0; c < channels; ++c) {
        means[(root_table_.level(i) * channels) + c] = root_table_.sum(i, c) / root_table_.weight(i);
      }
    }
  }
  return means;
}

// Smoothed means are on the root's scale, which is wide enough for both.
void LevelOrder::find_means(size_t feature, const LevelTable& table, const NodeCells& cells) {
  const size_t channels = cells.channels;
  means_.resize(table.size() * channels);
  for (size_t i = 0; i < table.size(); ++i) {
    for (size_t c = 0; c < channels; ++c) means_[(i * channels) + c] = table.sum(i, c) / table.weight(i);
  }
  if (smoothing_ == 0 || table.size() <= 2) return;

  const NodeCells& root = *root_cells_;
  root_channels_.resize(channels);
  keys_.assign(channels, 0);  // how far the node's origin lies above the root's
  for (size_t c = 0, at = 0; c < channels; ++c, ++at) {
    while (cells.classes && root.columns[at] != cells.columns[c]) ++at;
    root_channels_[c] = static_cast<uint32_t>(at);
    if (!cells.classes && cells.origins[c] != root.origins[c]) {
      Scale(root.response_exponent).measure(keys_[c] = cells.origins[c], root.origins[c]);
    }
  }
  const double to_root = scaled(1, root.response_exponent - cells.response_exponent);
  const double extra = scaled(smoothing_ * row_weight_, cells.weight_exponent);
  const double* all_priors = root_means(feature).data();
  for (size_t i = 0; i < table.size(); ++i) {
    const double* priors = all_priors + (table.level(i) * root.channels);
    double to_node = 1;  // shares among the root's classes, as shares among the node's
    if (cells.classes && channels < root.channels) {
      double share = 0;
      for (const uint32_t channel : root_channels_) share += priors[channel];
      to_node = static_cast<double>(cells.outputs) / share;
    }
    const double own = table.weight(i) / (table.weight(i) + extra);
    for (size_t c = 0; c < channels; ++c) {
      double& mean = means_[(i * channels) + c];
      mean = (own * (keys_[c] + (mean * to_root))) + ((1 - own) * (priors[root_channels_[c]] * to_node));
    }
  }
}

// A few rounds of power iteration, from the level that lies farthest out. Sums run in order of
// level, so that they do not depend on the order of the rows.
void LevelOrder::project_means(const LevelTable& table, size_t channels) {
  constexpr int kRounds = 4;
  const std::span<const uint32_t> order = by_level(table);
  const auto mean = [&](size_t i) { return std::span(&means_[i * channels], channels); };
  const auto dot = [](std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<double> axis(channels);
  const auto combine = [&](const auto& factor) {
    std::ranges::fill(axis, 0);
    for (const uint32_t i : order) {
      const double times = table.weight(i) * factor(i);
      for (size_t c = 0; c < channels; ++c) axis[c] += times * mean(i)[c];
    }
  };

  double weight = 0;
  for (const uint32_t i : order) weight += table.weight(i);
  combine([&](size_t /*i*/) { return 1 / weight; });
  for (const uint32_t i : order) {
    for (size_t c = 0; c < channels; ++c) mean(i)[c] -= axis[c];
    keys_[i] = table.weight(i) * dot(mean(i), mean(i));
  }
  std::ranges::copy(mean(std::ranges::max(order, {}, [&](size_t i) { return keys_[i]; })), axis.begin());
  for (int round = 0;; ++round) {
    const double length = std::sqrt(dot(axis, axis));
    for (const uint32_t i : order) keys_[i] = length > 0 ? dot(mean(i), axis) / length : 0;
    if (round == kRounds) return;
    combine([&](size_t i) { return keys_[i]; });
  }
}

std::span<const uint32_t> LevelOrder::by_mean(size_t feature, const LevelTable& table,
                                              const NodeCells& cells) {
  find_means(feature, table, cells);
  keys_.resize(table.size());
  if (cells.one_channel()) {
    for (size_t i = 0; i < table.size(); ++i) keys_[i] = means_[((i + 1) * cells.channels) - 1];
  } else {
    project_means(table, cells.channels);
  }
  return by_key(table);
}

std::span<const uint32_t> LevelOrder::by_level(const LevelTable& table) {
  keys_.assign(table.size(), 0);
  return by_key(table);
}

std::span<const uint32_t> LevelOrder::by_key(const LevelTable& table) {
  order_.resize(table.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, [&](uint32_t a, uint32_t b) {
    return keys_[a] != keys_[b] ? keys_[a] < keys_[b] : table.level(a) < table.level(b);
  });
  return order_;
}

}  // namespace weald
