// The levels, or distinct ranks, of one predictor that occur in a node, and their sums.
#pragma once

#include <algorithm>
#include <utility>

#include "sampling/node_rows.h"
#include "split/level_sums.h"
#include "split/node_cells.h"
#include "split/rank_list.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

// Arrays by position, each with a vector of padding.
class LevelTable {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  size_t size() const { return size_; }
  const uint32_t* levels() const { return levels_.data(); }
  // The fields are kBeforeRows, kBeforeWeight, and kBeforeSums + channel.
  const double* field(size_t index) const { return fields_.data() + (index * stride_); }

  // Of a table filled from a list: the position of the implicit level, and the rows of any other.
  size_t implicit() const { return implicit_; }
  template <class Visit>
  WEALD_INLINE void for_each_item(size_t position, const Visit& visit) const {
    for (size_t end = ends_[position]; end > 0 && list_.entries[end - 1].rank == levels_[position];
         --end) {
      visit(list_.item(list_.entries[end - 1]));
    }
  }

  // Whether the sums are those of the node's folded cells. If so, this adds `sign` times a level's
  // weight in each of the node's own classes to `sums`. It does not serve the implicit level.
  bool folded() const { return folded_; }
  void add_classes_of(size_t position, double sign, const NodeCells& cells, double* sums) const {
    if (given_ != nullptr) {
      const double* own = &given_->fields[position * (kBeforeSums + cells.channels)];
      for (size_t c = 0; c < cells.channels; ++c) sums[c] += sign * own[kBeforeSums + c];
      return;
    }
    for_each_item(position, [&](size_t item) {
      for (size_t output = 0; output < cells.outputs; ++output) {
        sums[cells.slots[(output * cells.stride) + item]] +=
            sign * static_cast<double>(cells.weights[item]);
      }
    });
  }

  // Levels come in ascending order.
  WEALD_INLINE void fill(const RankList& list, const NodeCells& node, bool folds) {
    const NodeCells& cells = folds ? *node.folded : node;
    folded_ = folds;
    given_ = nullptr;
    list_ = list;
    const size_t span =
        list.entries.empty() ? 0 : size_t{list.entries.back().rank} - list.entries.front().rank + 1;
    const size_t most_runs = std::min(list.entries.size(), span);
    const size_t stride = stride_ = (most_runs + (2 * kLanes)) / kLanes * kLanes;
    const size_t fields = kBeforeSums + cells.channels;
    double* __restrict table = fields_.reserve(fields * stride);
    uint32_t* __restrict levels = levels_.reserve(stride);
    uint32_t* __restrict ends = ends_.reserve(stride);
    double* __restrict rest = rest_.reserve(fields);  // what the implicit level holds
    for (size_t i = 0; i < fields * stride; i += kLanes) store(table + i, Reals{});
    for (size_t c = 0; c < cells.channels; ++c) rest[kBeforeSums + c] = cells.totals[c];
    const uint32_t implicit = list.entries.size() < cells.size ? list.implicit : kNoRank;
    double rest_weight = cells.weight;
    size_t runs = 0;
    size_t below = 0;
    uint32_t last = kNoRank;
    for (uint32_t i = 0; i < list.entries.size(); ++i) {
      const RankEntry entry = list.entries[i];
      runs += static_cast<size_t>(std::exchange(last, entry.rank) != entry.rank);
      below = entry.rank < implicit ? runs : below;
      const size_t at = runs - static_cast<size_t>(entry.rank < implicit);
      levels[at] = entry.rank;
      ends[at] = i + 1;
      const size_t item = list.item(entry);
      const double weight =
          cells.classes ? static_cast<double>(cells.weights[item]) : cells.pairs[item].weight;
      if (cells.least_rows > 1) ++table[at];
      table[(kBeforeWeight * stride) + at] += weight;
      rest_weight -= weight;
      for (size_t output = 0, cell = item; output < cells.outputs; ++output, cell += cells.stride) {
        const size_t field = kBeforeSums + (cells.classes ? cells.slots[cell] : output);
        const double sum = cells.classes ? weight : cells.pairs[cell].sum;
        table[(field * stride) + at] += sum;
        rest[field] -= sum;
      }
    }
    size_ = runs;
    implicit_ = kNone;
    if (implicit != kNoRank) {
      rest[kBeforeRows] =
          static_cast<double>(static_cast<int64_t>(cells.size - list.entries.size()));
      rest[kBeforeWeight] = rest_weight;
      for (size_t field = 0; field < fields; ++field) table[(field * stride) + below] = rest[field];
      levels[implicit_ = below] = implicit;
      ++size_;
    }
    pad();
  }

  // `sums` must last while the table is used.
  void fill(const LevelSums& sums, const NodeCells& cells, bool folds) {
    folded_ = folds;
    given_ = &sums;
    implicit_ = kNone;
    const size_t given = kBeforeSums + cells.channels;
    const size_t fields = folds ? kBeforeSums + cells.folded->channels : given;
    size_ = sums.levels.size();
    stride_ = size_ + kLanes;
    std::ranges::copy(sums.levels, levels_.reserve(stride_));
    std::fill_n(fields_.reserve(fields * stride_), fields * stride_, 0.0);
    for (size_t i = 0; i < size_; ++i) {
      for (size_t field = 0; field < given; ++field) {
        const size_t to = folds && field >= kBeforeSums
                              ? kBeforeSums + cells.folded_channels[field - kBeforeSums]
                              : field;
        fields_[(to * stride_) + i] += sums.fields[(i * given) + field];
      }
    }
    pad();
  }

  // For a dense frame. Levels come in no fixed order.
  void fill(const Frame& frame, size_t feature, NodeRows node, const NodeCells& cells) {
    folded_ = false;
    const RankView ranks = node.ranks(frame, feature);
    const size_t levels = frame.column(feature).top_rank() + size_t{1};
    if (levels <= node.size + 8) {
      fill_bins(
          cells, levels, [=](size_t i) { return ranks[node.rows[i]]; },
          [&](size_t bin) { return bin; });
      return;
    }
    // With more levels than rows, a level's bin is the position of its last row.
    uint32_t* __restrict last_row = last_row_.reserve(levels);
    uint32_t* __restrict read = read_.reserve(node.size);
    for (uint32_t i = 0; i < node.size; ++i) last_row[read[i] = ranks[node.rows[i]]] = i;
    fill_bins(
        cells, node.size, [=](size_t i) { return last_row[read[i]]; },
        [=](size_t bin) { return read[bin]; });
  }

 private:
  WEALD_INLINE void pad() {
    store(&levels_[size_], splat<HalfInts>(static_cast<int32_t>(levels_[0])));
    store(&fields_[(kBeforeWeight * stride_) + size_], splat<Reals>(1.0));
  }

  template <class BinOf, class LevelOf>
  WEALD_INLINE void fill_bins(const NodeCells& cells, size_t bins, const BinOf& bin_of,
                              const LevelOf& level_of) {
    stride_ = bins + kLanes;
    double* fields = fields_.reserve((kBeforeSums + cells.channels) * stride_);
    levels_.reserve(stride_);
    if (!cells.classes) {
      add_responses(cells, bins, bin_of, level_of);
    } else if (cells.one_channel() && cells.channels == 2) {
      add_classes<2>(cells, bins, bin_of, level_of);
    } else {
      add_classes<0>(cells, bins, bin_of, level_of);
    }
    pad();
    for (size_t c = 0; c < cells.channels; ++c)
      store(fields + ((kBeforeSums + c) * stride_) + size_, Reals{});
    if (cells.least_rows > 1) {
      int64_t* counts = class_bins_.reserve_zeroed(bins);
      for (size_t i = 0; i < cells.size; ++i) ++counts[bin_of(i)];
      for (size_t bin = 0, at = 0; bin < bins; ++bin) {
        fields[at] = static_cast<double>(counts[bin]);
        at += static_cast<size_t>(std::exchange(counts[bin], 0) > 0);
      }
    }
  }

  template <class BinOf, class LevelOf>
  WEALD_INLINE void add_responses(const NodeCells& cells, size_t bins, const BinOf& bin_of,
                                  const LevelOf& level_of) {
    Cell* __restrict table = response_bins_.reserve_zeroed(bins);
    double* __restrict weights = fields_.data() + (kBeforeWeight * stride_);
    uint32_t* __restrict levels = levels_.data();
    for (size_t output = 0; output < cells.outputs; ++output) {
      const Cell* pairs = cells.pairs.data() + (output * cells.stride);
      for (size_t i = 0, rows = cells.size; i < rows; ++i) {
        Cell* bin = table + bin_of(i);
        store(bin, load<Pair>(bin) + load<Pair>(pairs + i));
      }
      double* sums = weights + ((1 + output) * stride_);
      size_t size = 0;
      for (size_t bin = 0; bin < bins; ++bin) {
        const Cell cell = std::exchange(table[bin], {});
        levels[size] = static_cast<uint32_t>(level_of(bin));
        weights[size] = cell.weight;
        sums[size] = cell.sum;
        size += static_cast<size_t>(cell.weight > 0);
      }
      size_ = size;
    }
  }

  template <size_t kChannels, class BinOf, class LevelOf>
  WEALD_INLINE void add_classes(const NodeCells& cells, size_t bins, const BinOf& bin_of,
                                const LevelOf& level_of) {
    const size_t channels = kChannels > 0 ? kChannels : cells.channels;
    const size_t outputs = kChannels > 0 ? 1 : cells.outputs;
    int64_t* __restrict table = class_bins_.reserve_zeroed(bins * channels);
    const int64_t* row_weights = cells.weights.data();
    for (size_t output = 0; output < outputs; ++output) {
      const uint32_t* slots = cells.slots.data() + (output * cells.stride);
      for (size_t i = 0, rows = cells.size; i < rows; ++i)
        table[(bin_of(i) * channels) + slots[i]] += row_weights[i];
    }
    const size_t stride = stride_;
    double* __restrict weights = fields_.data() + (kBeforeWeight * stride);
    uint32_t* __restrict levels = levels_.data();
    size_t size = 0;
    for (size_t bin = 0; bin < bins; ++bin) {
      int64_t weight = 0;
      for (size_t c = 0; c < channels; ++c) {
        const int64_t sum = std::exchange(table[(bin * channels) + c], 0);
        weights[((1 + c) * stride) + size] = static_cast<double>(sum);
        weight += sum;
      }
      levels[size] = static_cast<uint32_t>(level_of(bin));
      weights[size] =
          static_cast<double>(outputs > 1 ? weight / static_cast<int64_t>(outputs) : weight);
      size += static_cast<size_t>(weight > 0);
    }
    size_ = size;
  }

  size_t size_ = 0;
  size_t stride_ = 0;
  Buffer<uint32_t> levels_;
  Buffer<double> fields_;
  Buffer<int64_t> class_bins_;  // all zero between calls
  Buffer<Cell> response_bins_;  // likewise
  Buffer<uint32_t> last_row_;
  Buffer<uint32_t> read_;

  bool folded_ = false;
  const LevelSums* given_ = nullptr;
  RankList list_;
  size_t implicit_ = kNone;
  Buffer<uint32_t> ends_;  // of each level among the entries
  Buffer<double> rest_;
};

WEALD_KERNELS_END
