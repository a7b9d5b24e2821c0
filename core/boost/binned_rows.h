// Where each row's predictors fall in a histogram. A histogram is an array of cells: the total,
// then each column's bins, which are its ranks in the frame.
//
// Most columns are read from the frame, a byte for each row. The others are *listed*: each row has
// a list of the cells that it adds to. That serves columns of more than 256 bins, and those in
// which one bin is so common that it is cheaper to leave it out and find it by subtraction.
#pragma once

#include <span>
#include <vector>

#include "frame/frame.h"

namespace weald {

struct BinnedColumn {
  uint32_t first_cell = 0;
  uint32_t bins = 0;  // 0 if the column is constant
  bool listed = false;
  uint32_t omitted = kNoRank;  // the bin that the lists leave out
};

struct BinnedRows {
  BinnedRows(const Frame& source, Job& job);

  // For a sparse frame.
  uint32_t listed_bin(size_t feature, size_t row) const;

  const Frame& frame;
  std::vector<BinnedColumn> columns;
  std::vector<uint32_t> varying;  // the columns that have bins
  size_t cells = 1;
  size_t first_listed_cell = 0;      // the listed columns come last
  std::vector<size_t> list_starts;   // for each row and one more; none if no column is listed
  std::vector<uint32_t> list_cells;  // ascending within a row

 private:
  void choose_listed(Job& job);
  void list_rows(const RunColumns* runs, Job& job);
};

}  // namespace weald
