// How a Frame takes in a dense table.
#include <algorithm>
#include <numeric>
#include <optional>

#include "frame/column_ranker.h"
#include "frame/column_reader.h"
#include "frame/frame.h"
#include "support/error.h"
#include "support/random.h"

namespace weald {
namespace {

constexpr uint32_t kThreeBytes = 0xffffff;
constexpr size_t kTileRows = 256;
constexpr size_t kCellsPerTask = 1 << 15;  // less work than this does not repay a thread

template <class Rank>
void narrow_ranks(const uint32_t* __restrict ranks, size_t rows, uint32_t missing, int shift,
                  Rank* __restrict out) {
  for (size_t i = 0; i < rows; ++i)
    out[i] = static_cast<Rank>(std::min(ranks[i], missing) >> shift);
}

template <size_t kWidth>
void spread_ranks(const uint8_t* ranks, size_t first, size_t last, uint8_t* out, size_t step) {
#pragma GCC unroll 8
  for (size_t row = first; row < last; ++row) {
    std::memcpy(out + (row * step), ranks + (row * kWidth), kWidth);
  }
}

// The first row of these columns as a column, if they are many and lie evenly, side by side.
std::optional<ColumnView> across(const Table& table, std::span<const uint32_t> features) {
  if (features.size() < kCacheLine) return std::nullopt;
  const ColumnView& first = table.columns[features[0]];
  const auto offset = [&](size_t i) {
    return reinterpret_cast<intptr_t>(table.columns[features[i]].data) -
           reinterpret_cast<intptr_t>(first.data);
  };
  const ptrdiff_t step = offset(1);
  for (size_t i = 1; i < features.size(); ++i) {
    const ColumnView& column = table.columns[features[i]];
    if (column.type != first.type || column.stride != first.stride ||
        offset(i) != step * static_cast<ptrdiff_t>(i))
      return std::nullopt;
  }
  if (std::abs(step) > std::abs(first.stride)) return std::nullopt;
  return ColumnView{.data = first.data, .stride = step, .type = first.type, .labels = nullptr};
}

// Copies a few columns at a time, so that a row-major table is read a cache line at a time.
template <class T>
void copy_columns(const Table& table, std::span<const uint32_t> features, T* copies,
                  const Job& job) {
  if (std::optional<ColumnView> row = across(table, features)) {
    const ptrdiff_t stride = table.columns[features[0]].stride;
    for (size_t i = 0; i < table.rows; ++i, row->data += stride) {
      // The rows lie too far apart for the CPU to see them coming.
      for (size_t j = 0; i + 2 < table.rows && j < features.size(); j += kCacheLine / sizeof(T))
        __builtin_prefetch(row->data + (2 * stride) + (static_cast<ptrdiff_t>(j) * row->stride));
      read_values(*row, 0, features.size(), copies + i, table.rows);
    }
    return;
  }
  for (size_t first = 0; first < table.rows; first += kTileRows) {
    job.throw_if_cancelled();
    for (size_t i = 0; i < features.size(); ++i) {
      read_values(table.columns[features[i]], first, std::min(kTileRows, table.rows - first),
                  copies + (i * table.rows) + first, 1);
    }
  }
}

// A warm start can add an unordered level, but has no place for an ordered one.
void check_ordered_levels(const Schema& schema, const ColumnView& view, size_t column) {
  const Levels* levels = schema.levels_of(column);
  if (levels == nullptr || !view.labels) return;
  for (const std::string& label : *view.labels) {
    if (levels->find(label)) continue;
    refuse(describe_column(schema.names, column), " has the level '", label,
           "', which the order of the earlier fit lacks");
  }
}

}  // namespace

template <class T>
void Frame::rank_dense(const Table& table, const std::vector<uint32_t>& features,
                       const Binning& binning, Job& job) {
  if (features.empty()) return;
  // Several groups for each worker balance the load, and bound the copies by a third of the input.
  const size_t balanced = features.size() / (3 * job.workers(features.size()));
  const size_t group =
      std::max({size_t{1}, std::min(kCacheLine / sizeof(T), balanced), kCellsPerTask / rows_});
  const size_t tasks = (features.size() + group - 1) / group;
  arenas_.resize(std::max(arenas_.size(), job.workers(tasks)));
  std::vector<std::optional<ColumnRanker<T>>> rankers(job.workers(tasks));
  std::vector<Buffer<T>> copies(rankers.size());
  job.parallel_for(tasks, [&](size_t task, size_t worker) {
    if (!rankers[worker]) rankers[worker].emplace(most_bins_, arenas_[worker], job, !is_compact());
    const auto own = std::span(features).subspan(task * group,
                                                 std::min(group, features.size() - (task * group)));
    T* values = copies[worker].reserve(rows_ * own.size());
    copy_columns(table, own, values, job);
    for (const size_t feature : own) {
      job.throw_if_cancelled();
      const ColumnView& view = table.columns[feature];
      Levels* levels = levels_of(feature);
      if (levels == nullptr && ColumnReader::is_needed(schema_, view, feature)) {
        check_ordered_levels(schema_, view, feature);
        ColumnReader(schema_, view, feature).convert(values, rows_, 1);
      } else if (view.labels) {
        std::vector<double> positions(view.labels->size());
        std::iota(positions.begin(), positions.end(), 0.0);
        translate_labels<T>(positions, values, rows_, 1);
      }
      const uint32_t* ranks = rankers[worker]->rank({values, rows_}, binning.masses, levels,
                                                    view.labels.get(), columns_[feature]);
      if (levels != nullptr) levels->count(rows_by_level({ranks, rows_}, *levels));
      store_ranks(feature, ranks, arenas_[worker]);
      values += rows_;
    }
  });
}
template void Frame::rank_dense<float>(const Table&, const std::vector<uint32_t>&, const Binning&,
                                       Job&);
template void Frame::rank_dense<double>(const Table&, const std::vector<uint32_t>&, const Binning&,
                                        Job&);

void Frame::store_ranks(size_t feature, const uint32_t* ranks, Arena& arena) {
  FrameColumn& column = columns_[feature];
  const auto keep = [&]<class Rank>(Rank* out, int shift) {
    narrow_ranks(ranks, rows_, column.missing, shift, out);
    column.ranks = reinterpret_cast<const uint8_t*>(out);
    column.width = sizeof(Rank);
    column.mask = static_cast<Rank>(UINT32_MAX);
  };
  keep(buckets_.data() + (feature * rows_), column.shift);
  column.buckets = column.ranks;
  column.offset = feature * rows_;
  if (is_compact() && column.top_rank() > UINT16_MAX && column.top_rank() <= kThreeBytes) {
    uint8_t* out = arena.take<uint8_t>((3 * rows_) + 1);
    for (size_t row = 0; row < rows_; ++row) {
      const uint32_t rank = std::min(ranks[row], column.missing);
      std::memcpy(out + (3 * row), &rank, sizeof rank);
    }
    column.ranks = out;
    column.width = 3;
    column.mask = kThreeBytes;
  } else if (column.top_rank() > UINT16_MAX) {
    keep(arena.take<uint32_t>(rows_), 0);
  } else if (column.shift > 0) {
    keep(arena.take<uint16_t>(rows_), 0);
  }
}

// Two cells of such a column differ about twice as often as one is uncommon.
double Frame::uncommon_share() const {
  constexpr uint64_t kSamples = 4096;
  const RandomKey key;
  double differing = 0;
  for (uint64_t sample = 0; sample < kSamples; ++sample) {
    const FrameColumn& column = columns_[key.below(columns(), 3 * sample)];
    const RankView ranks{column.ranks, column.width, column.mask};
    differing +=
        ranks[key.below(rows_, (3 * sample) + 1)] != ranks[key.below(rows_, (3 * sample) + 2)] ? 1
                                                                                               : 0;
  }
  return differing / kSamples / 2;
}

void Frame::lay_out_by_row(Job& job) {
  row_table_ = buckets_.data();
  if (is_short() && top_rank_ <= UINT8_MAX) return;  // the buckets serve
  size_t row_bytes = 0;
  size_t widest = 1;
  for (const FrameColumn& column : columns_.items()) {
    row_bytes += column.width;
    widest = std::max<size_t>(widest, column.width);
  }
  row_step_ = is_short() ? widest : row_bytes;
  size_t offset = 0;
  for (FrameColumn& column : columns_.items()) {
    column.offset = offset;
    offset += is_short() ? widest * rows_ : column.width;
  }

  uint8_t* const table = by_row_.reserve(is_short() ? offset : rows_ * row_bytes);
  row_table_ = table;
  const size_t tile = is_short() ? rows_ : 4 * kCacheLine;
  const size_t band = std::max<size_t>(1, 8 * kCellsPerTask / columns() / tile) * tile;
  job.parallel_for((rows_ + band - 1) / band, [&](size_t task, size_t /*worker*/) {
    for (size_t first = task * band; first < std::min(rows_, (task + 1) * band); first += tile) {
      const size_t last = std::min(rows_, first + tile);
      for (const FrameColumn& column : columns_.items()) {
        auto* spread = spread_ranks<1>;
        if (column.width == 2) spread = spread_ranks<2>;
        if (column.width == 3) spread = spread_ranks<3>;
        if (column.width == 4) spread = spread_ranks<4>;
        spread(column.ranks, first, last, table + column.offset, row_step_);
      }
    }
  });
}

}  // namespace weald
