// The predictors as run-length columns: each lists its rows in order of rank. One rank is implicit
// and its rows are left out: that of zero for sparse input, or else the commonest.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frame/by_column.h"
#include "frame/frame_column.h"
#include "support/buffer.h"

namespace weald {

// A rank, and the row or the predictor that has it.
struct RankEntry {
  uint32_t index;
  uint32_t rank;
};

struct RunColumn {
  RunColumn() = default;
  // `ranks` has kNoRank for missing. They belong to `rows`, or to all rows if that is null.
  RunColumn(const FrameColumn& column, std::span<const uint32_t> ranks, const uint32_t* rows,
            uint32_t implicit, Arena& arena);

  // Calls visit(row, rank) for each listed row, in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (uint32_t run = 0, i = 0; i < size; ++i) {
      run += static_cast<uint32_t>(runs[run].index == i);
      visit(rows[i], runs[run].rank);
    }
  }

  const uint32_t* rows = nullptr;
  const RankEntry* runs = nullptr;  // where each ends among `rows`
  uint32_t size = 0;
  uint32_t implicit = kNoRank;
};

struct RunColumns {
  // Call once the columns are filled in. `elsewhere` counts those left empty for other workers.
  void finish(size_t rows, size_t elsewhere = 0);

  size_t entries() const { return firsts.items().back() + columns.items().back().size; }
  bool has_rows() const { return !row_starts.empty(); }
  std::span<const RankEntry> row(size_t row) const {
    return {by_row.data() + row_starts[row], row_starts[row + 1] - row_starts[row]};
  }

  ByColumn<RunColumn> columns;
  ByColumn<size_t> firsts;  // how many entries the columns before each have
  std::vector<Arena> arenas;
  // If most cells are implicit, the listed ones by row as well: small nodes find their varying
  // predictors there.
  std::vector<size_t> row_starts;
  Buffer<RankEntry> by_row;
};

}  // namespace weald
