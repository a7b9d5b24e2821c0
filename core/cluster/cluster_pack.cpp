#include "cluster/cluster_pack.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "cluster/cluster_numbers.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald::cluster {
namespace {

constexpr size_t kTileRows = 128;
constexpr size_t kTileColumns = 16;

// Packs one column at a time.
class Packer {
 public:
  explicit Packer(size_t rows) : rows_(rows) {}

  // `values` has every row's, and may be changed. Returns how many are not zero.
  size_t add(size_t column, std::span<double> values) {
    const size_t held = values.size() - std::ranges::count(values, 0.0);
    if (3 * held >= rows_) {
      listed_.clear();
      keep(column, values);
      return held;
    }
    listed_.resize(held + 1);
    for (size_t row = 0, at = 0; row < rows_; ++row) {
      listed_[at] = static_cast<uint16_t>(row);
      values[at] = values[row];
      at += static_cast<size_t>(values[at] != 0);
    }
    listed_.pop_back();
    keep(column, values.first(held));
    return held;
  }
  size_t add(size_t column, std::span<const uint32_t> rows, std::span<const double> values) {
    listed_.assign(rows.begin(), rows.size() == rows_ ? rows.begin() : rows.end());
    keep(column, values);
    return values.size();
  }

  Outbox chunks;
  size_t count = 0;

 private:
  void keep(size_t column, std::span<const double> values) {
    if (values.empty()) return;
    narrowed_.clear();
    const ValueType type = append_narrowed(values, narrowed_);
    const Chunk chunk{.column = column,
                      .type = type,
                      .count = values.size(),
                      .rows = {reinterpret_cast<const char*>(listed_.data()), 2 * listed_.size()},
                      .values = narrowed_};
    chunk.write(chunks);
    ++count;
  }

  size_t rows_;
  std::vector<uint16_t> listed_;
  std::string narrowed_;
};

// Replaces positions among `labels`, if there are any, by positions among the levels met.
SlabLevels list_levels(std::span<double> values, const Labels* labels) {
  SlabLevels levels{.is_text = labels != nullptr, .labels = {}};
  std::unordered_map<double, double> positions;
  for (double& value : values) {
    if (labels != nullptr && !(value >= 0 && value < static_cast<double>(labels->size())))
      value = std::numeric_limits<double>::quiet_NaN();
    if (std::isnan(value)) continue;
    const auto [entry, added] = positions.try_emplace(value + 0.0, positions.size());
    if (added) {
      levels.labels.push_back(labels != nullptr ? (*labels)[static_cast<size_t>(value)]
                                                : number_text(value + 0.0));
      levels.rows.push_back(0);
    }
    ++levels.rows[static_cast<size_t>(entry->second)];
    if (labels != nullptr) value = entry->second;
  }
  return levels;
}

// Copies a few columns at a time, so that a row-major table is read a cache line at a time.
void pack_dense(const Table& x, Slab& slab, Packer& packer) {
  std::vector<double> copies(kTileColumns * x.rows);
  for (size_t first = 0; first < x.width(); first += kTileColumns) {
    const size_t count = std::min(kTileColumns, x.width() - first);
    for (size_t row = 0; row < x.rows; row += kTileRows) {
      for (size_t i = 0; i < count; ++i) {
        read_values(x.columns[first + i], row, std::min(kTileRows, x.rows - row),
                    &copies[(i * x.rows) + row], 1);
      }
    }
    for (size_t i = 0; i < count; ++i) {
      const std::span values(&copies[i * x.rows], x.rows);
      if (const auto found = slab.levels.find(first + i); found != slab.levels.end())
        found->second = list_levels(values, x.columns[first + i].labels.get());
      if (is_time(x.columns[first + i].kind)) slab.times[first + i] = x.columns[first + i].kind;
      slab.entries += packer.add(first + i, values);
    }
  }
}

void pack_sparse(const Table& x, Slab& slab, Packer& packer) {
  const SparseRows by_column = x.sparse->transposed();
  std::vector<double> whole;
  for (size_t column = 0; column < x.width(); ++column) {
    const size_t first = by_column.starts[column];
    const size_t size = by_column.starts[column + 1] - first;
    const auto rows = std::span(by_column.indices).subspan(first, size);
    const auto values = std::span(by_column.values).subspan(first, size);
    if (const auto found = slab.levels.find(column); found != slab.levels.end()) {
      // One zero stands for the absent rows, where the first of them is.
      size_t absent = 0;
      while (absent < size && rows[absent] == absent) ++absent;
      whole.assign(values.begin(), values.end());
      if (size < x.rows) whole.insert(whole.begin() + static_cast<ptrdiff_t>(absent), 0);
      found->second = list_levels(whole, nullptr);
      const Labels& labels = found->second.labels;
      if (size < x.rows)
        found->second.rows[std::ranges::find(labels, "0") - labels.begin()] +=
            static_cast<uint32_t>(x.rows - size - 1);
    }
    slab.entries += packer.add(column, rows, values);
  }
}

}  // namespace

std::string pack_slab(uint64_t place, const Table& x, const std::vector<size_t>& categorical,
                      const Table& outcomes) {
  check_size(x.rows, x.width());
  if (x.width() == 0) refuse("the feature vectors are empty");
  if (x.rows == 0 || x.rows > kMostSlabRows || outcomes.rows != x.rows || outcomes.width() > 2)
    refuse("a slab takes from 1 to ", kMostSlabRows, " rows, with a label and perhaps a weight");
  Slab slab(place, x.rows, x.width());
  for (const size_t column : categorical) {
    if (column >= x.width())
      refuse("feature ", column, " is categorical, but the vectors have ", x.width(), " entries");
    slab.levels[column];
  }
  Packer packer(x.rows);
  (x.sparse ? pack_sparse : pack_dense)(x, slab, packer);
  for (size_t i = 0; i < outcomes.width(); ++i) {
    std::vector<double> values = outcomes.read(i);
    packer.add(x.width() + i, values);
  }
  Outbox out;
  slab.write_header(out, [](size_t /*column*/) { return true; });
  out.whole(packer.count);
  return out.bytes + packer.chunks.bytes;
}

}  // namespace weald::cluster
