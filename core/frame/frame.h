// The predictors, presorted once into dense ranks. Immutable, and shared by all trees.
//
// A categorical predictor's rank is its level. Missing values rank above all others, in a bucket
// of their own. Ranks take 1, 2 or 4 bytes, by column, and are kept twice: by column, for large
// nodes, which stream through them, and by row, for small nodes, whose rows then stay in cache.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "frame/presort.h"
#include "frame/schema.h"
#include "frame/table.h"
#include "support/buffer.h"
#include "support/job.h"

namespace weald {

static_assert(std::endian::native == std::endian::little, "weald needs a little-endian CPU");

// One predictor's rank for each row, whatever its width and layout.
struct RankView {
  const uint8_t* data;
  size_t step;
  uint32_t mask;

  // The rank, under whatever bytes follow it.
  uint32_t unmasked(size_t row) const {
    uint32_t word = 0;
    std::memcpy(&word, data + (row * step), sizeof word);
    return word;
  }
  uint32_t operator[](size_t row) const { return unmasked(row) & mask; }
};

struct FrameColumn {
  const uint8_t* ranks = nullptr;  // `width` bytes for each row
  size_t offset = 0;               // of the same in Frame::by_row(), Frame::row_step() bytes apart
  const uint8_t* buckets = nullptr;  // rank >> shift for each row
  const void* values = nullptr;      // for each rank, a float or a double; none if categorical
  uint32_t distinct = 0;             // present values have ranks below this
  uint32_t missing = kNoRank;        // the rank of a missing value, if the column has any
  uint32_t mask = 0;
  uint8_t width = 1;
  uint8_t shift = 0;
  bool float_values = false;
  bool categorical = false;

  bool any_missing() const { return missing != kNoRank; }
  uint32_t top_rank() const { return any_missing() ? missing : distinct - 1; }
  double value(uint32_t rank) const {
    return float_values ? static_cast<const float*>(values)[rank]
                        : static_cast<const double*>(values)[rank];
  }
};

class Frame {
 public:
  // `schema` says which columns are categorical. Levels that it lacks are added to it.
  Frame(const Table& table, Schema schema, Job& job);

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_.size(); }
  const Schema& schema() const { return schema_; }
  const FrameColumn& column(size_t feature) const { return columns_[feature]; }
  size_t row_step() const { return row_step_; }
  uint32_t top_rank() const { return top_rank_; }
  bool any_missing() const { return any_missing_; }

  const uint8_t* by_row() const {
    return by_row_.data() != nullptr ? by_row_.data() : buckets_.data();
  }
  // Columns this short span a few cache lines, so by_row() is then itself laid out by column.
  bool is_short() const { return rows_ <= 1024; }

 private:
  template <class T>
  class ColumnRanker;

  template <class T>
  void rank_columns(const Table& table, const std::vector<uint32_t>& features, Job& job);
  void lay_out_by_row(Job& job);

  size_t rows_;
  Schema schema_;
  std::vector<FrameColumn> columns_;
  Buffer<uint8_t> buckets_;
  Buffer<uint8_t> by_row_;
  std::vector<Arena> arenas_;  // wide ranks and values
  size_t row_step_ = 1;
  uint32_t top_rank_ = 0;
  bool any_missing_ = false;
};

}  // namespace weald
