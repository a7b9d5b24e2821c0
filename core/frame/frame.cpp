#include "frame/frame.h"

#include <algorithm>
#include <optional>
#include <span>

#include "support/error.h"
#include "support/settings.h"

namespace weald {
namespace {

constexpr size_t kTileRows = 256;
constexpr size_t kCellsPerTask = 1 << 15;  // less work than this does not repay a thread

template <class Rank>
void store_ranks(const uint32_t* __restrict ranks, size_t rows, uint32_t missing, int shift,
                 Rank* __restrict out) {
  for (size_t i = 0; i < rows; ++i)
    out[i] = static_cast<Rank>(std::min(ranks[i], missing) >> shift);
}

template <class Rank>
void spread_ranks(const uint8_t* ranks, size_t first, size_t last, uint8_t* out, size_t step) {
#pragma GCC unroll 8
  for (size_t row = first; row < last; ++row) {
    std::memcpy(out + (row * step), ranks + (row * sizeof(Rank)), sizeof(Rank));
  }
}

}  // namespace

// One worker's share of the presort. It copies a few columns at a time, so that a row-major table
// is read a cache line at a time.
template <class T>
class Frame::ColumnRanker {
 public:
  ColumnRanker(Frame& frame, const Table& table, Arena& arena, const Job& job)
      : frame_(frame), table_(table), arena_(arena), job_(job), presorter_(job) {}

  void rank(std::span<const uint32_t> features) {
    const size_t rows = table_.rows;
    T* copies = copies_.reserve(rows * features.size());
    for (size_t first = 0; first < rows; first += kTileRows) {
      job_.throw_if_cancelled();
      for (size_t i = 0; i < features.size(); ++i) {
        read_values(table_.columns[features[i]], first, std::min(kTileRows, rows - first),
                    copies + (i * rows) + first, 1);
      }
    }
    for (size_t i = 0; i < features.size(); ++i) rank_one(features[i], copies + (i * rows));
  }

 private:
  void rank_one(size_t feature, T* values) {
    job_.throw_if_cancelled();
    FrameColumn& column = frame_.columns_[feature];
    if (const auto& labels = table_.columns[feature].labels) {
      std::vector<double> meanings(labels->size());
      for (size_t i = 0; i < meanings.size(); ++i) meanings[i] = static_cast<double>(i);
      if (!column.categorical) meanings = labels_as_numbers(table_, feature);
      translate_labels<T>(meanings, values, table_.rows, 1);
    }
    presorter_.rank({values, table_.rows});
    if (column.categorical) {
      column.distinct = number_levels(feature);
    } else {
      const std::span<const T> distinct = presorter_.distinct();
      T* kept = arena_.take<T>(distinct.size());
      std::ranges::copy(distinct, kept);
      column.values = kept;
      column.float_values = sizeof(T) == sizeof(float);
      column.distinct = static_cast<uint32_t>(distinct.size());
    }
    store(column, frame_.buckets_.data() + (feature * table_.rows));
  }

  // Replaces ranks by level numbers, and returns how many levels there are.
  uint32_t number_levels(size_t feature) {
    Levels& levels = frame_.schema_.categories.at(feature);
    const auto& labels = table_.columns[feature].labels;
    const std::span<const T> distinct = presorter_.distinct();
    std::vector<uint32_t> level_of(distinct.size(), kNoRank);
    for (uint32_t& rank : std::span(presorter_.ranks(), table_.rows)) {
      if (rank == kNoRank) continue;
      if (level_of[rank] == kNoRank) {
        const T value = distinct[rank];
        level_of[rank] =
            levels.add(labels ? (*labels)[static_cast<size_t>(value)] : number_text(value));
      }
      rank = level_of[rank];
    }
    return static_cast<uint32_t>(levels.labels().size());
  }

  void store(FrameColumn& column, uint8_t* buckets) {
    const size_t rows = table_.rows;
    const uint32_t last = std::max(column.distinct, 1U) - 1;
    const uint32_t last_bucket = presorter_.any_missing() ? 254 : 255;
    while (last >> column.shift > last_bucket) ++column.shift;
    if (presorter_.any_missing()) column.missing = ((last >> column.shift) + 1) << column.shift;
    store_ranks(presorter_.ranks(), rows, column.missing, column.shift, buckets);
    column.buckets = buckets;
    if (column.shift == 0) {
      column.ranks = buckets;
      column.mask = UINT8_MAX;
    } else if (column.top_rank() <= UINT16_MAX) {
      store_wide<uint16_t>(column);
    } else {
      store_wide<uint32_t>(column);
    }
  }

  template <class Rank>
  void store_wide(FrameColumn& column) {
    Rank* ranks = arena_.take<Rank>(table_.rows);
    store_ranks(presorter_.ranks(), table_.rows, column.missing, 0, ranks);
    column.ranks = reinterpret_cast<const uint8_t*>(ranks);
    column.width = sizeof(Rank);
    column.mask = static_cast<Rank>(UINT32_MAX);
  }

  Frame& frame_;
  const Table& table_;
  Arena& arena_;
  const Job& job_;
  Presorter<T> presorter_;
  Buffer<T> copies_;
};

Frame::Frame(const Table& table, Schema schema, Job& job)
    : rows_(table.rows), schema_(std::move(schema)), columns_(table.columns.size()) {
  schema_.check(table);
  buckets_.reserve(rows_ * columns());
  for (const auto& [feature, levels] : schema_.categories) columns_[feature].categorical = true;
  std::vector<uint32_t> floats;
  std::vector<uint32_t> doubles;
  for (uint32_t feature = 0; feature < columns(); ++feature) {
    (table.columns[feature].fits_float() ? floats : doubles).push_back(feature);
  }
  rank_columns<float>(table, floats, job);
  rank_columns<double>(table, doubles, job);
  for (const FrameColumn& column : columns_) {
    top_rank_ = std::max(top_rank_, column.top_rank());
    any_missing_ |= column.any_missing();
  }
  lay_out_by_row(job);
}

template <class T>
void Frame::rank_columns(const Table& table, const std::vector<uint32_t>& features, Job& job) {
  if (features.empty()) return;
  // Several groups for each worker balance the load, and bound the copies by a third of the input.
  const size_t balanced = features.size() / (3 * job.workers(features.size()));
  const size_t group =
      std::max({size_t{1}, std::min(kCacheLine / sizeof(T), balanced), kCellsPerTask / rows_});
  const size_t tasks = (features.size() + group - 1) / group;
  arenas_.resize(std::max(arenas_.size(), job.workers(tasks)));
  std::vector<std::optional<ColumnRanker<T>>> rankers(job.workers(tasks));
  job.parallel_for(tasks, [&](size_t task, size_t worker) {
    if (!rankers[worker]) rankers[worker].emplace(*this, table, arenas_[worker], job);
    const size_t first = task * group;
    rankers[worker]->rank({&features[first], std::min(group, features.size() - first)});
  });
}

void Frame::lay_out_by_row(Job& job) {
  size_t row_bytes = 0;
  size_t widest = 1;
  for (const FrameColumn& column : columns_) {
    row_bytes += column.width;
    widest = std::max<size_t>(widest, column.width);
  }
  row_step_ = is_short() ? widest : row_bytes;
  size_t offset = 0;
  for (FrameColumn& column : columns_) {
    column.offset = offset;
    offset += is_short() ? widest * rows_ : column.width;
  }
  if (is_short() && widest == 1) return;  // the buckets serve

  uint8_t* const table = by_row_.reserve(is_short() ? offset : rows_ * row_bytes);
  const size_t tile = is_short() ? rows_ : 4 * kCacheLine;
  const size_t band = std::max<size_t>(1, 8 * kCellsPerTask / columns() / tile) * tile;
  job.parallel_for((rows_ + band - 1) / band, [&](size_t task, size_t /*worker*/) {
    for (size_t first = task * band; first < std::min(rows_, (task + 1) * band); first += tile) {
      const size_t last = std::min(rows_, first + tile);
      for (const FrameColumn& column : columns_) {
        auto* spread = spread_ranks<uint8_t>;
        if (column.width == 2) spread = spread_ranks<uint16_t>;
        if (column.width == 4) spread = spread_ranks<uint32_t>;
        spread(column.ranks, first, last, table + column.offset, row_step_);
      }
    }
  });
}

}  // namespace weald
