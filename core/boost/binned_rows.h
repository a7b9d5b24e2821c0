// Where each row's predictors fall in a histogram. A histogram is an array of cells: the total,
// then each column's bins, which are its ranks in the frame.
//
// Most columns are read from the frame, a byte for each row. The others are *listed*: each row has
// a list of the cells that it adds to. That serves columns of more than 256 bins, and those in
// which one bin is so common that it is cheaper to leave it out and find it by subtraction.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "frame/frame.h"

namespace weald {

struct BinnedColumn {
  uint32_t first_cell = 0;
  uint32_t bins = 0;  // 0 if no split can use the column
  bool listed = false;
  bool has_many_levels = false;  // so that a subset of them can gain much by chance
  uint32_t omitted = kNoRank;    // the bin that the lists leave out
};

struct BinnedRows {
  // `copies` says how many copies each row stands for. Without it, no level is lone and no column
  // has many.
  BinnedRows(const Frame& source, std::span<const uint32_t> copies, Job& job);

  // For a sparse frame.
  uint32_t listed_bin(size_t feature, size_t row) const;

  const Frame& frame;
  ByColumn<BinnedColumn> columns;
  std::vector<uint32_t> varying;  // the columns that have bins
  // For a column that has any: whether each bin is a level that training saw at most once.
  std::map<uint32_t, std::vector<bool>> lone_levels;
  bool any_many_levels = false;
  size_t cells = 1;
  size_t first_listed_cell = 0;      // the listed columns come last
  std::vector<size_t> list_starts;   // for each row and one more; none if no column is listed
  std::vector<uint32_t> list_cells;  // ascending within a row

 private:
  // Returns whether a split can use the column.
  bool count_levels(uint32_t feature, const RunColumns* runs, std::span<const uint32_t> copies);
  void choose_listed(Job& job);
  void list_rows(const RunColumns* runs, Job& job);
};

}  // namespace weald
