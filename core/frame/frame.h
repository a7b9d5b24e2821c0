// The predictors, presorted once into dense ranks. Immutable, and shared by all trees.
//
// A dense frame's ranks take 1, 2 or 4 bytes, by column, and are kept twice: by column, for large
// nodes, which stream through them, and by row, for small nodes, whose rows then stay in cache. A
// sparse frame has run-length columns only.
//
// A compact frame is for tables that nearly fill the memory. Its ranks may take 3 bytes, and it has
// no copy of the values but reads them from the table, which must outlive it. Only the bucketed
// search for best cuts can use it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "frame/binning.h"
#include "frame/by_column.h"
#include "frame/frame_column.h"
#include "frame/run_columns.h"
#include "frame/schema.h"
#include "frame/table.h"
#include "support/job.h"

namespace weald {

class Frame {
 public:
  // `schema` says which columns are categorical. Levels that it lacks are added to it.
  Frame(const Table& table, Schema schema, const Binning& binning, Job& job, bool compact = false);
  // Some columns of a dense frame of numeric predictors, which must outlive it.
  Frame(const Frame& whole, const std::vector<size_t>& positions);
  // Of columns that were ranked elsewhere, and whose values outlive it. read(feature, out) gives a
  // rank for each row, in the order of the columns. Without `read`, the frame has no cells.
  using RankReader = std::function<void(size_t, uint32_t*)>;
  Frame(size_t rows, Schema schema, std::vector<FrameColumn> ranked, const RankReader& read,
        Job& job);

  // The outline of numeric predictors that are ranked elsewhere. It cannot be searched here.
  Frame(size_t rows, Schema schema)
      : rows_(rows), most_bins_(0), schema_(std::move(schema)), columns_(schema_.columns) {}

  bool is_outline() const { return arenas_.empty(); }
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_.size(); }
  const Schema& schema() const { return schema_; }
  const FrameColumn& column(size_t feature) const { return columns_[feature]; }
  const std::shared_ptr<const ColumnSlots>& slots() const { return columns_.slots(); }
  size_t most_bins() const { return most_bins_; }
  uint32_t top_rank() const { return top_rank_; }
  bool any_missing() const { return any_missing_; }
  bool is_sparse() const { return sparse_ != nullptr; }

  bool is_compact() const { return !input_.empty(); }
  // Of a compact frame.
  double input_value(size_t row, size_t feature) const;

  // For dense frames only.
  size_t row_step() const { return row_step_; }
  const uint8_t* by_row() const { return row_table_; }
  // Columns this short span a few cache lines, so by_row() is then itself laid out by column.
  bool is_short() const { return rows_ <= 1024; }

  // About what share of the cells differ from the commonest value of their column, if that is
  // small.
  double uncommon_share() const;

  // A dense frame builds them anew for each call.
  std::shared_ptr<const RunColumns> runs(Job& job) const;

  // The values again, of a frame without bins.
  Table decode() const;

 private:
  template <class T>
  void rank_dense(const Table& table, const std::vector<uint32_t>& features, const Binning& binning,
                  Job& job);
  void store_ranks(size_t feature, const uint32_t* ranks, Arena& arena);
  void lay_out_by_row(Job& job);
  void rank_sparse(const Binning& binning, Job& job);
  Levels* levels_of(size_t feature) {
    return columns_[feature].categorical ? &schema_.categories.at(feature) : nullptr;
  }

  size_t rows_;
  size_t most_bins_;
  Schema schema_;
  ByColumn<FrameColumn> columns_;
  std::vector<Arena> arenas_;  // wide ranks and values
  uint32_t top_rank_ = 0;
  bool any_missing_ = false;

  Buffer<uint8_t> buckets_;
  Buffer<uint8_t> by_row_;
  const uint8_t* row_table_ = nullptr;  // one of those two, perhaps another frame's
  size_t row_step_ = 1;
  std::vector<ColumnView> input_;  // if it is compact

  std::shared_ptr<const SparseRows> sparse_;
  std::shared_ptr<const RunColumns> runs_;
};

}  // namespace weald
