// The levels of one categorical predictor that occur in a node: their sums, and their order.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "frame/frame.h"
#include "sampling/node_rows.h"
#include "split/node_cells.h"

namespace weald {

// With several channels no order is sure to hold the best subset, so up to this many levels all
// subsets are tried.
inline constexpr size_t kMostSubsetLevels = 8;

class LevelTable {
 public:
  void fill(const FrameColumn& column, RankView ranks, NodeRows node, const NodeCells& cells);

  size_t size() const { return size_; }
  uint32_t level(size_t i) const { return levels_[i]; }
  double rows(size_t i) const { return static_cast<double>(record(i)[kRows]); }
  double weight(size_t i) const { return static_cast<double>(record(i)[kWeight]); }
  double sum(size_t i, size_t channel) const {
    return static_cast<double>(record(i)[kSums + channel]);
  }

 private:
  enum Field : uint8_t { kRows, kWeight, kSums };

  const int64_t* record(size_t i) const { return &records_[i * record_size_]; }

  size_t size_ = 0;
  size_t record_size_ = 0;
  Buffer<uint32_t> levels_;
  Buffer<int64_t> records_;
  Buffer<uint32_t> number_of_;  // by level, counted from 1; all zero between calls
};

// Orders a node's levels by their mean, or along their first principal axis if there are several
// channels. Ordering many levels afresh in every small node overfits, so each mean is first shrunk
// toward that level's mean in the tree's root, as if by `smoothing` more rows.
class LevelOrder {
 public:
  LevelOrder(const Frame& frame, double smoothing) : frame_(frame), smoothing_(smoothing) {}

  // `root` and `cells` must stay as they are while the tree grows. `row_weight` is what one row
  // typically weighs, before rounding.
  void begin_tree(NodeRows root, const NodeCells& cells, double row_weight);

  // Positions in `table`. Ties go to the lower level.
  std::span<const uint32_t> by_mean(size_t feature, const LevelTable& table, const NodeCells& cells);
  std::span<const uint32_t> by_level(const LevelTable& table);

 private:
  const std::vector<double>& root_means(size_t feature);
  void find_means(size_t feature, const LevelTable& table, const NodeCells& cells);
  void project_means(const LevelTable& table, size_t channels);
  std::span<const uint32_t> by_key(const LevelTable& table);

  const Frame& frame_;
  double smoothing_;
  double row_weight_ = 1;
  NodeRows root_{};
  const NodeCells* root_cells_ = nullptr;
  LevelTable root_table_;
  std::unordered_map<size_t, std::vector<double>> root_means_;  // levels x root channels
  std::vector<uint32_t> root_channels_;                         // of the node's channels
  std::vector<double> means_;                                   // table positions x channels
  std::vector<double> keys_;
  std::vector<uint32_t> order_;
};

}  // namespace weald
