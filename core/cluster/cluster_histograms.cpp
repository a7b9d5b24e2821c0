#include "cluster/cluster_histograms.h"

#include <algorithm>
#include <utility>

namespace weald::cluster {
namespace {

constexpr uint64_t kMostSum = uint64_t{1} << 52;

// Rows are counted only if a limit needs them, and classes add up to their weight.
bool travels(size_t field, const NodeCells& cells) {
  return field == kBeforeRows ? cells.least_rows > 1 : field != kBeforeWeight || !cells.classes;
}

// value(i, field) is that of levels[i].
template <class Value>
void write_levels(Outbox& out, std::span<const uint32_t> levels, const NodeCells& cells,
                  const Value& value) {
  out.whole(levels.size());
  for (size_t i = 0; i < levels.size(); ++i) {
    out.whole(levels[i]);
    for (size_t field = 0; field < kBeforeSums + cells.channels; ++field) {
      if (travels(field, cells)) out.whole(static_cast<int64_t>(value(i, field)));
    }
  }
}

// The criteria look sums up in tables, so none may exceed the node's.
void check_totals(const LevelSums& sums, const NodeCells& cells) {
  const size_t fields = kBeforeSums + cells.channels;
  std::vector<double> totals(fields);
  for (size_t first = 0; first < sums.fields.size(); first += fields) {
    expect(sums.fields[first + kBeforeWeight] > 0, "a histogram has an empty bin");
    for (size_t field = 0; field < fields; ++field) totals[field] += sums.fields[first + field];
  }
  expect(totals[kBeforeWeight] == cells.weight &&
             (cells.least_rows == 1 || totals[kBeforeRows] == static_cast<double>(cells.size)) &&
             std::equal(totals.begin() + kBeforeSums, totals.end(), cells.totals.begin()),
         "histograms do not add up to their node");
}

}  // namespace

void OwnCells::keep_own(NodeRows node, const RowPart& part, size_t worker) {
  rows.resize(node.size);
  size_t kept = 0;
  for (size_t i = 0; i < node.size; ++i) {
    rows[kept] = part.own_number(node.rows[i]);
    if (cells.classes) {
      cells.weights[kept] = cells.weights[i];
      cells.slots[kept] = cells.slots[i];
    } else {
      cells.pairs[kept] = cells.pairs[i];
    }
    kept += static_cast<size_t>(part.holder(node.rows[i]) == worker);
  }
  rows.resize(kept);
}

void Histograms::write_own(Outbox& out, uint32_t feature, OwnCells& own) {
  if (own.rows.empty()) return out.whole(0);
  static constexpr RowStore kByColumn{};
  const size_t all = std::exchange(own.cells.size, own.rows.size());
  table_.fill(
      frame_, feature,
      {.rows = own.rows.data(), .counts = nullptr, .size = own.rows.size(), .store = &kByColumn},
      own.cells);
  own.cells.size = all;
  write_levels(out, {table_.levels(), table_.size()}, own.cells,
               [&](size_t i, size_t field) { return table_.field(field)[i]; });
}

void Histograms::write(Outbox& out, const LevelSums& sums, const NodeCells& cells) {
  write_levels(out, sums.levels, cells, [&](size_t i, size_t field) {
    return sums.fields[(i * (kBeforeSums + cells.channels)) + field];
  });
}

LevelSums Histograms::add_up(std::span<Inbox> inboxes, uint32_t feature, const NodeCells& cells) {
  const FrameColumn& column = frame_.column(feature);
  const size_t fields = kBeforeSums + cells.channels;
  uint32_t* positions = positions_.reserve_zeroed(column.top_rank() + size_t{1});
  LevelSums sums{.feature = feature, .levels = {}, .fields = {}};
  unsorted_.clear();
  for (Inbox& in : inboxes) {
    for (size_t left = in.count(); left > 0; --left) {
      const auto level = static_cast<uint32_t>(in.whole(column.top_rank()));
      expect(level < column.distinct || level == column.missing, "a histogram has a stray bin");
      if (positions[level] == 0) {
        sums.levels.push_back(level);
        positions[level] = static_cast<uint32_t>(sums.levels.size());
        unsorted_.resize(unsorted_.size() + fields);
      }
      double* own = &unsorted_[(positions[level] - 1) * fields];
      for (size_t field = 0; field < fields; ++field) {
        if (!travels(field, cells)) continue;
        const auto value = static_cast<double>(static_cast<int64_t>(in.whole(kMostSum)));
        own[field] += value;
        if (cells.classes && field >= kBeforeSums) own[kBeforeWeight] += value;
      }
    }
  }
  std::ranges::sort(sums.levels);
  sums.fields.reserve(unsorted_.size());
  for (const uint32_t level : sums.levels) {
    const double* own = &unsorted_[(std::exchange(positions[level], 0) - 1) * fields];
    sums.fields.insert(sums.fields.end(), own, own + fields);
  }
  check_totals(sums, cells);
  return sums;
}

}  // namespace weald::cluster
