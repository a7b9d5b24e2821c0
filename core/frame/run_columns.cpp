#include "frame/run_columns.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weald {

RunColumn::RunColumn(const FrameColumn& column, std::span<const uint32_t> ranks,
                     const uint32_t* given_rows, uint32_t implicit_rank, Arena& arena)
    : implicit(std::min(implicit_rank, column.missing)) {
  const auto slot = [&](uint32_t rank) { return std::min(rank, column.distinct); };
  const uint32_t skipped = implicit == kNoRank ? kNoRank : slot(implicit);
  std::vector<uint32_t> next(column.distinct + size_t{1});
  for (const uint32_t rank : ranks)
    next[slot(rank)] += static_cast<uint32_t>(slot(rank) != skipped);
  RankEntry* run = arena.take<RankEntry>(next.size() - std::ranges::count(next, 0U));
  runs = run;
  for (uint32_t rank = 0; rank < next.size(); ++rank) {
    if (next[rank] == 0) continue;
    size += std::exchange(next[rank], size);
    *run++ = {.index = size, .rank = rank < column.distinct ? rank : column.missing};
  }
  uint32_t* sorted = arena.take<uint32_t>(size);
  for (uint32_t i = 0; i < ranks.size(); ++i) {
    if (slot(ranks[i]) != skipped)
      sorted[next[slot(ranks[i])]++] = given_rows != nullptr ? given_rows[i] : i;
  }
  rows = sorted;
}

void RunColumns::finish(size_t rows, size_t elsewhere) {
  const std::vector<RunColumn>& items = columns.items();
  firsts = ByColumn<size_t>(columns.size(), columns.slots());
  for (size_t i = 1; i < items.size(); ++i)
    firsts.items()[i] = firsts.items()[i - 1] + items[i - 1].size;
  // A worker lists a node more than once, and only restaged columns keep that work.
  if (entries() > rows * (columns.size() - elsewhere) / (elsewhere > 0 ? 32 : 4)) return;

  row_starts.assign(rows + 1, 0);
  for (const RunColumn& column : items) {
    for (const uint32_t row : std::span(column.rows, column.size)) ++row_starts[row + 1];
  }
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  std::vector<size_t> next = row_starts;
  by_row.reserve(entries());
  for (size_t i = 0; i < items.size(); ++i) {
    const auto feature = static_cast<uint32_t>(columns.column_of(i));
    items[i].for_each([&](uint32_t row, uint32_t rank) { by_row[next[row]++] = {feature, rank}; });
  }
}

}  // namespace weald
