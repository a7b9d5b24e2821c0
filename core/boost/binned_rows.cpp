#include "boost/binned_rows.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "support/error.h"
#include "support/random.h"

namespace weald {
namespace {

// A list costs a mispredicted branch for each row, which fewer columns do not repay.
constexpr size_t kFewestLopsided = 8;
// Up to here, chance gives the best subset of levels about what it gives the best cut of a number.
constexpr size_t kFewLevels = 10;

// The bin of nearly all of a sample of the rows, or kNoRank. The choice affects only speed.
uint32_t dominant_bin(const FrameColumn& column, size_t rows) {
  constexpr size_t kSamples = 256;
  std::array<size_t, 256> counts{};
  for (size_t i = 0; i < kSamples; ++i) ++counts[column.ranks[RandomKey().below(rows, i)]];
  const auto top = std::ranges::max_element(counts);
  return *top >= kSamples * 3 / 4 ? static_cast<uint32_t>(top - counts.begin()) : kNoRank;
}

}  // namespace

BinnedRows::BinnedRows(const Frame& source, std::span<const uint32_t> copies, Job& job)
    : frame(source), columns(source.columns(), source.slots()) {
  const auto runs = frame.is_sparse() ? frame.runs(job) : nullptr;
  for (uint32_t feature = 0; feature < columns.size(); ++feature) {
    const FrameColumn& column = frame.column(feature);
    if (column.distinct + (column.any_missing() ? 1 : 0) < 2) continue;
    const bool is_counted = column.categorical && !copies.empty();
    if (is_counted && !count_levels(feature, runs.get(), copies)) continue;
    varying.push_back(feature);
    columns[feature] = {.bins = column.top_rank() + 1,
                        .listed = runs || column.width > 1,
                        .has_many_levels = is_counted && column.distinct > kFewLevels,
                        .omitted = runs ? runs->columns[feature].implicit : kNoRank};
    any_many_levels |= columns[feature].has_many_levels;
  }
  if (!runs) choose_listed(job);
  for (const bool listed : {false, true}) {
    if (listed) first_listed_cell = cells;
    for (const uint32_t feature : varying) {
      if (columns[feature].listed != listed) continue;
      columns[feature].first_cell = static_cast<uint32_t>(cells);
      cells += columns[feature].bins;
    }
  }
  if (cells > INT32_MAX)
    refuse("the columns have ", cells, " bins in all, and the limit is ", INT32_MAX,
           "; lower max_bins");
  if (first_listed_cell < cells) list_rows(runs.get(), job);
}

bool BinnedRows::count_levels(uint32_t feature, const RunColumns* runs,
                              std::span<const uint32_t> copies) {
  const FrameColumn& column = frame.column(feature);
  // Among many levels a weight is no evidence, or it would make a column of names look like signal.
  const uint32_t most = column.distinct > kFewLevels ? 1 : UINT32_MAX;
  const auto count_of = [&](uint32_t own) { return std::min(own, most); };
  std::vector<uint32_t> counts(column.top_rank() + 1);
  if (runs != nullptr) {
    const RunColumn& own = runs->columns[feature];
    own.for_each([&](size_t row, uint32_t bin) { counts[bin] += count_of(copies[row]); });
    if (own.implicit != kNoRank) {
      counts[own.implicit] +=
          std::transform_reduce(copies.begin(), copies.end(), 0U, std::plus(), count_of) -
          std::reduce(counts.begin(), counts.end());
    }
  } else {
    const RankView ranks{column.ranks, column.width, column.mask};
    for (size_t row = 0; row < copies.size(); ++row) counts[ranks[row]] += count_of(copies[row]);
  }
  std::vector<bool> lone(counts.size());
  for (uint32_t level = 0; level < column.distinct; ++level) lone[level] = counts[level] < 2;
  const auto lone_count = static_cast<size_t>(std::count(lone.begin(), lone.end(), true));
  if (lone_count > 0) lone_levels[feature] = std::move(lone);
  return lone_count < counts.size();
}

void BinnedRows::choose_listed(Job& job) {
  std::vector<uint32_t> dominant(varying.size(), kNoRank);
  job.parallel_for(varying.size(), varying.size() * 256, [&](size_t i, size_t /*worker*/) {
    if (!columns[varying[i]].listed)
      dominant[i] = dominant_bin(frame.column(varying[i]), frame.rows());
  });
  if (dominant.size() - std::ranges::count(dominant, kNoRank) < kFewestLopsided) return;
  for (size_t i = 0; i < varying.size(); ++i) {
    columns[varying[i]].listed |= dominant[i] != kNoRank;
    columns[varying[i]].omitted = dominant[i];
  }
}

void BinnedRows::list_rows(const RunColumns* runs, Job& job) {
  constexpr size_t kBand = 4096;
  const size_t rows = frame.rows();
  const auto for_each_entry = [&](const auto& visit) {
    job.parallel_for(
        runs != nullptr ? 1 : (rows + kBand - 1) / kBand, [&](size_t band, size_t /*worker*/) {
          for (const uint32_t feature : varying) {
            const BinnedColumn own = columns[feature];
            if (!own.listed) continue;
            job.throw_if_cancelled();
            const auto list = [&](size_t row, uint32_t bin) {
              if (bin != own.omitted) visit(row, own.first_cell + bin);
            };
            if (runs != nullptr) {
              runs->columns[feature].for_each(list);
              continue;
            }
            const FrameColumn& column = frame.column(feature);
            const RankView ranks{column.ranks, column.width, column.mask};
            for (size_t row = band * kBand; row < std::min(rows, (band + 1) * kBand); ++row)
              list(row, ranks[row]);
          }
        });
  };
  // Entry row + 1 is first the row's length, then its start, and once it is filled, its end.
  list_starts.resize(rows + 1);
  for_each_entry([&](size_t row, uint32_t /*cell*/) { ++list_starts[row + 1]; });
  list_cells.resize(std::reduce(list_starts.begin(), list_starts.end()));
  size_t start = 0;
  for (size_t& entry : list_starts) start += std::exchange(entry, start);
  for_each_entry([&](size_t row, uint32_t cell) { list_cells[list_starts[row + 1]++] = cell; });
}

uint32_t BinnedRows::listed_bin(size_t feature, size_t row) const {
  const BinnedColumn& column = columns[feature];
  const uint32_t* end = list_cells.data() + list_starts[row + 1];
  const uint32_t* found =
      std::lower_bound(list_cells.data() + list_starts[row], end, column.first_cell);
  return found != end && *found - column.first_cell < column.bins ? *found - column.first_cell
                                                                  : column.omitted;
}

}  // namespace weald
