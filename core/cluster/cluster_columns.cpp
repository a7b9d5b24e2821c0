#include "cluster/cluster_columns.h"

#include <algorithm>
#include <utility>

#include "cluster/cluster_store.h"

namespace weald::cluster {
namespace {

constexpr size_t kEntriesPerThread = size_t{1} << 21;  // presorted at once

template <class T>
const T* copy_to(Arena& arena, const T* from, size_t size) {
  if (size == 0) return from;
  return std::copy_n(from, size, arena.take<T>(size)) - size;
}

// Without its cells.
FrameColumn copy_column(FrameColumn column, Arena& arena) {
  const size_t values = column.categorical ? 0 : (column.binned ? 2 : 1) * size_t{column.distinct};
  column.ranks = column.buckets = nullptr;
  column.values = copy_to(arena, static_cast<const uint8_t*>(column.values),
                          values * (column.float_values ? sizeof(float) : sizeof(double)));
  return column;
}

RunColumn copy_runs(RunColumn column, Arena& arena) {
  if (column.size == 0) return {};
  size_t runs = 1;
  while (column.runs[runs - 1].index < column.size) ++runs;
  column.runs = copy_to(arena, column.runs, runs);
  column.rows = copy_to(arena, column.rows, column.size);
  return column;
}

Schema schema_of(std::span<const uint32_t> group, const Schema& whole) {
  Schema schema{.columns = group.size(), .names = {}, .categories = {}};
  for (size_t i = 0; i < group.size(); ++i) {
    if (const auto found = whole.categories.find(group[i]); found != whole.categories.end())
      schema.categories[i] = found->second;
    if (whole.scales.contains(group[i])) schema.scales[i] = whole.scales.at(group[i]);
  }
  return schema;
}

}  // namespace

ColumnPart::ColumnPart(const Share& share, const Binning& binning, Network& network, Job& job)
    : frame_(share.rows, share.schema, transpose(share, binning, network, job), {}, job) {}

// A few columns at a time become a frame, of which only the runs and the values are kept.
std::vector<FrameColumn> ColumnPart::transpose(const Share& share, const Binning& binning,
                                               Network& network, Job& job) {
  const size_t width = share.schema.columns;
  std::vector<FrameColumn> columns(width, {.distinct = 1});
  for (const auto& [feature, levels] : share.schema.categories) {
    columns[feature].categorical = true;
    columns[feature].distinct = std::max<uint32_t>(1, levels.labels().size());
  }
  runs_.columns = ByColumn<RunColumn>(width);

  network.charge("columns");
  const Slabs fetched = share.fetch(
      [&](size_t worker, size_t column) { return network.keeper(column) == worker; }, network);
  const ColumnStore store(fetched.slabs, share.schema);
  size_t elsewhere = width;
  for (size_t next = network.rank(); next < width;) {
    std::vector<uint32_t> group;
    for (size_t entries = 0; next < width && entries < kEntriesPerThread * job.workers(width);
         next += network.size()) {
      group.push_back(static_cast<uint32_t>(next));
      entries += store.entries(next);
    }
    const Frame frame(store.table(group), schema_of(group, share.schema), binning, job);
    const std::shared_ptr<const RunColumns> runs = frame.runs(job);
    for (size_t i = 0; i < group.size(); ++i) {
      columns[group[i]] = copy_column(frame.column(i), arena_);
      runs_.columns[group[i]] = copy_runs(runs->columns[i], arena_);
    }
    elsewhere -= group.size();
  }
  runs_.finish(share.rows, elsewhere);
  return columns;
}

}  // namespace weald::cluster
