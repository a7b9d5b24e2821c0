// Adds rows' cells into a histogram. A tile of rows is swept once for every few columns, whose bins
// then stay in the first cache and whose addresses stay in registers.
#pragma once

#include <array>

#include "boost/boost_kernels.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

// A cell is kVectors of V, or as many as the task says if that is 0.
template <class V, size_t kVectors>
class RowAdder {
 public:
  static void add(const HistogramTask& task) {
    RowAdder adder(task);
    for (size_t first = 0; first < task.rows.size(); first += kTileRows) adder.add_tile(first);
  }

 private:
  static constexpr size_t kTileRows = 256;
  static constexpr size_t kSweepColumns = 4;
  static constexpr size_t kBurstRows = 32;  // between prefetches

  explicit RowAdder(const HistogramTask& task)
      : task_(task),
        binned_(*task.binned),
        by_row_(task.binned->frame.by_row()),
        row_step_(task.binned->frame.row_step()),
        histogram_(reinterpret_cast<V*>(task.histogram)) {
    if (task.columns.empty() || binned_.frame.is_short()) return;
    first_byte_ = binned_.frame.column(task.columns.front()).offset;
    last_byte_ = binned_.frame.column(task.columns.back()).offset;
    const size_t sweeps = (task.columns.size() + kSweepColumns - 1) / kSweepColumns;
    prefetches_ = (kBurstRows + sweeps - 1) / sweeps;
  }

  WEALD_INLINE size_t vectors() const {
    return kVectors > 0 ? kVectors : task_.lanes * 8 / sizeof(V);
  }
  WEALD_INLINE const V* cell_of(size_t row) const {
    return reinterpret_cast<const V*>(task_.row_cells) + (row * vectors());
  }
  WEALD_INLINE void add_cell(V* __restrict to, const V* __restrict cell) const {
    for (size_t i = 0; i < vectors(); ++i) to[i] += cell[i];
  }

  void add_tile(size_t first) {
    const uint32_t* rows = &task_.rows[first];
    size_ = std::min(kTileRows, task_.rows.size() - first);
    ahead_ = rows + size_;
    ahead_end_ = rows + std::min(2 * kTileRows, task_.rows.size() - first);
    V total{};
    for (size_t i = 0; i < size_; ++i) {
      bytes_[i] = by_row_ + (rows[i] * row_step_);
      if constexpr (kVectors == 1) {
        total += cells_[i] = *cell_of(rows[i]);
      } else {
        cells_[i] = cell_of(rows[i]);
        if (task_.with_rest) add_cell(histogram_, cells_[i]);
      }
    }
    if (task_.with_rest) *histogram_ += total;
    const uint32_t* column = task_.columns.data();
    size_t left = task_.columns.size();
    for (; left >= kSweepColumns; left -= kSweepColumns, column += kSweepColumns)
      sweep<kSweepColumns>(column);
    if (left == 3) sweep<3>(column);
    if (left == 2) sweep<2>(column);
    if (left == 1) sweep<1>(column);
    if (task_.with_rest && !binned_.list_starts.empty()) add_lists(rows);
  }

  // The next tile is fetched a little at a time, since a burst of misses would stall the sweep.
  WEALD_INLINE void prefetch() {
    for (const uint32_t* end = ahead_ + std::min<size_t>(prefetches_, ahead_end_ - ahead_);
         ahead_ != end; ++ahead_) {
      const uint8_t* bytes = by_row_ + (*ahead_ * row_step_);
      for (size_t at = first_byte_; at < last_byte_; at += kCacheLine)
        __builtin_prefetch(bytes + at);
      __builtin_prefetch(bytes + last_byte_);
      for (size_t i = 0; i < vectors(); i += kCacheLine / sizeof(V))
        __builtin_prefetch(cell_of(*ahead_) + i);
    }
  }

  template <size_t kColumns>
  [[gnu::noinline]] void sweep(const uint32_t* columns) {
    size_t offsets[kColumns];
    V* bins[kColumns];
    for (size_t j = 0; j < kColumns; ++j) {
      offsets[j] = binned_.frame.column(columns[j]).offset;
      bins[j] = histogram_ + (binned_.columns[columns[j]].first_cell * vectors());
      __asm__("" : "+r"(bins[j]));  // or the optimiser redoes that sum for every row
    }
    for (size_t first = 0; first < size_; first += kBurstRows) {
      prefetch();
      const size_t end = std::min(size_, first + kBurstRows);
#pragma GCC unroll 2
      for (size_t i = first; i < end; ++i) {
        const uint8_t* bytes = bytes_[i];
        const Held cell = cells_[i];
        WEALD_UNROLL
        for (size_t j = 0; j < kColumns; ++j) add_held(bins[j], bytes[offsets[j]], cell);
      }
    }
  }

  void add_lists(const uint32_t* rows) const {
    const size_t* starts = binned_.list_starts.data();
    const uint32_t* lists = binned_.list_cells.data();
    std::array<std::span<const uint32_t>, kTileRows> own;
    for (size_t i = 0; i < size_; ++i) {
      own[i] = {lists + starts[rows[i]], lists + starts[rows[i] + 1]};
      __builtin_prefetch(own[i].data());
    }
    for (size_t i = 0; i < size_; ++i) {
      const Held cell = cells_[i];
      for (const uint32_t bin : own[i]) add_held(histogram_, bin, cell);
    }
  }

  // A tile holds a small cell itself, and points to a large one.
  using Held = std::conditional_t<kVectors == 1, V, const V*>;
  WEALD_INLINE void add_held(V* bins, size_t bin, Held cell) const {
    if constexpr (kVectors == 1) {
      bins[bin] += cell;
    } else {
      add_cell(bins + (bin * vectors()), cell);
    }
  }

  const HistogramTask& task_;
  const BinnedRows& binned_;
  const uint8_t* by_row_;
  size_t row_step_;
  V* histogram_;
  size_t first_byte_ = 0;  // of a row, that the task's columns span
  size_t last_byte_ = 0;
  size_t prefetches_ = 0;  // rows for each burst
  const uint32_t* ahead_ = nullptr;
  const uint32_t* ahead_end_ = nullptr;
  size_t size_ = 0;  // of the tile
  const uint8_t* bytes_[kTileRows];
  Held cells_[kTileRows];
};

inline void add_rows(const HistogramTask& task) {
  using TwoLongs [[gnu::vector_size(16)]] = int64_t;
  if (task.lanes == 2) return RowAdder<TwoLongs, 1>::add(task);
  if (task.lanes == 4) return RowAdder<Longs, 4 / kLanes>::add(task);
  if (task.lanes == 8) return RowAdder<Longs, 8 / kLanes>::add(task);
  if (task.lanes == 16) return RowAdder<Longs, 16 / kLanes>::add(task);
  RowAdder<Longs, 0>::add(task);
}

WEALD_KERNELS_END
