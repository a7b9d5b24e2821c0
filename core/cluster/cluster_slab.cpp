#include "cluster/cluster_slab.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "support/error.h"
#include "support/settings.h"

namespace weald::cluster {
namespace {

constexpr std::array kTypes = {ValueType::kUint8, ValueType::kInt16, ValueType::kFloat32,
                               ValueType::kFloat64};
constexpr size_t kTileRows = 128;
constexpr size_t kTileColumns = 16;

size_t code_of(ValueType type) { return std::ranges::find(kTypes, type) - kTypes.begin(); }
size_t size_of(ValueType type) { return size_t{1} << code_of(type); }

// Leaves `bytes` as they were, and returns false, unless T holds every value.
template <class T>
bool append_as(std::span<const double> values, std::string& bytes) {
  constexpr double kLeast = std::numeric_limits<T>::lowest();
  constexpr double kMost = std::numeric_limits<T>::max();
  const size_t start = bytes.size();
  std::array<T, kTileRows> tile;
  for (size_t first = 0; first < values.size(); first += kTileRows) {
    const size_t size = std::min(kTileRows, values.size() - first);
    double misfits = 0;
    for (size_t i = 0; i < size; ++i) {
      const double value = values[first + i];
      const double inside = value > kMost ? kMost : value < kLeast ? kLeast : value;
      if constexpr (std::is_integral_v<T>) {
        tile[i] = static_cast<T>(static_cast<int32_t>(inside == inside ? inside : 0));
        misfits = tile[i] != value ? 1 : misfits;
      } else {
        tile[i] = static_cast<T>(inside);
        misfits = tile[i] < value || tile[i] > value ? 1 : misfits;
      }
    }
    if (misfits > 0) {
      bytes.resize(start);
      return false;
    }
    bytes.append(reinterpret_cast<const char*>(tile.data()), size * sizeof(T));
  }
  return true;
}

void write_header(Outbox& out, const Slab& slab, const Slab::Filter& keeps_levels) {
  out.fixed(slab.place);
  for (const size_t field : {slab.rows, slab.columns, slab.entries}) out.whole(field);
  out.whole(std::ranges::count_if(slab.levels,
                                  [&](const auto& each) { return keeps_levels(each.first); }));
  for (const auto& [column, own] : slab.levels) {
    if (!keeps_levels(column)) continue;
    out.whole(column);
    out.whole(own.is_text ? 1 : 0);
    out.whole(own.labels.size());
    for (const std::string& label : own.labels) out.text(label);
  }
}

void write_chunk(Outbox& out, const Chunk& chunk) {
  out.whole(chunk.column);
  out.whole(code_of(chunk.type));
  out.whole(chunk.count);
  out.bytes.append(chunk.rows.data(), chunk.rows.size());
  out.bytes.append(chunk.values.data(), chunk.values.size());
}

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
    write_chunk(chunks,
                {.column = column,
                 .type = type,
                 .count = values.size(),
                 .rows = {reinterpret_cast<const char*>(listed_.data()), 2 * listed_.size()},
                 .values = narrowed_});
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
    }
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
    }
    slab.entries += packer.add(column, rows, values);
  }
}

Chunk read_chunk(Inbox& in, const Slab& slab) {
  Chunk chunk{};
  chunk.column = in.whole(slab.columns + 1);
  chunk.type = kTypes[in.whole(kTypes.size() - 1)];
  chunk.count = in.whole(slab.rows);
  chunk.rows = in.take(chunk.count < slab.rows ? 2 * chunk.count : 0);
  chunk.values = in.take(chunk.count * size_of(chunk.type));
  bool rises = true;
  for (size_t i = 1; i < chunk.rows.size() / 2; ++i) rises &= chunk.row(i - 1) < chunk.row(i);
  expect(chunk.count > 0 && rises && chunk.row(chunk.count - 1) < slab.rows,
         "a column's rows are out of order");
  return chunk;
}

}  // namespace

ColumnView view_of(const void* data, ValueType type) {
  return {.data = static_cast<const char*>(data),
          .stride = static_cast<ptrdiff_t>(size_of(type)),
          .type = type,
          .labels = nullptr};
}

void write_numbers(Outbox& out, std::span<const double> values) {
  std::string narrowed;
  out.whole(code_of(append_narrowed(values, narrowed)));
  out.whole(values.size());
  out.bytes += narrowed;
}

std::vector<double> read_numbers(Inbox& in) {
  const ValueType type = kTypes[in.whole(kTypes.size() - 1)];
  std::vector<double> values(in.count());
  read_values(view_of(in.take(values.size() * size_of(type)).data(), type), 0, values.size(),
              values.data(), 1);
  return values;
}

ValueType append_narrowed(std::span<const double> values, std::string& bytes) {
  if (append_as<uint8_t>(values, bytes)) return ValueType::kUint8;
  if (append_as<int16_t>(values, bytes)) return ValueType::kInt16;
  if (append_as<float>(values, bytes)) return ValueType::kFloat32;
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  return ValueType::kFloat64;
}

Slab::Slab(Inbox& in)
    : place(in.fixed<uint64_t>()),
      rows(in.whole(kMostSlabRows)),
      columns(in.whole(kMostColumns)),
      entries(in.whole(rows * columns)) {
  expect(rows > 0 && columns > 0, "a slab is empty");
  for (size_t left = in.count(); left > 0; --left) {
    SlabLevels& own = levels[in.whole(columns - 1)];
    own.is_text = in.whole(1) == 1;
    own.labels.resize(in.count());
    for (std::string& label : own.labels) label = in.text();
  }
  for (size_t left = in.count(); left > 0; --left) {
    const Chunk chunk = read_chunk(in, *this);
    expect(chunks.empty() || chunks.back().column < chunk.column, "columns are out of order");
    chunks.push_back(chunk);
  }
}

void Slab::write(Outbox& out, const Filter& keeps_levels, const Filter& keeps_values) const {
  write_header(out, *this, keeps_levels);
  out.whole(std::ranges::count_if(chunks, keeps_values, &Chunk::column));
  for (const Chunk& chunk : chunks) {
    if (keeps_values(chunk.column)) write_chunk(out, chunk);
  }
}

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
  write_header(out, slab, [](size_t /*column*/) { return true; });
  out.whole(packer.count);
  return out.bytes + packer.chunks.bytes;
}

}  // namespace weald::cluster
