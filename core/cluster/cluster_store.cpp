#include "cluster/cluster_store.h"

#include <algorithm>
#include <numeric>

#include "cluster/cluster_numbers.h"
#include "frame/column_reader.h"
#include "frame/views.h"

namespace weald::cluster {
namespace {

constexpr size_t kCellsPerEntry = 16;  // a sparse entry takes about as much memory as these do

void read_chunk_values(const Chunk& chunk, double* out) {
  read_values(view_of(chunk.values.data(), chunk.type), 0, chunk.count, out, 1);
}

}  // namespace

ColumnStore::ColumnStore(std::span<const Slab> slabs, const Schema& schema)
    : slabs_(slabs), schema_(schema), pieces_(schema.columns + 2), is_text_(pieces_.size()) {
  for (const Slab& slab : slabs) {
    for (const Chunk& chunk : slab.chunks) pieces_[chunk.column].push_back({rows_, &chunk});
    for (const auto& [column, levels] : slab.levels) {
      expect(schema.categories.contains(column) || schema.scales.contains(column),
             "a numeric column has levels");
      if (levels.is_text) is_text_[column] = true;
    }
    rows_ += slab.rows;
  }
}

size_t ColumnStore::entries(size_t column) const {
  size_t count = 0;
  for (const Piece& piece : pieces_[column]) count += piece.chunk->count;
  return count;
}

const Labels* ColumnStore::labels(size_t column) const {
  const Levels* levels = schema_.levels_of(column);
  return is_text_[column] && levels != nullptr ? &levels->labels() : nullptr;
}

void ColumnStore::read(size_t column, std::vector<double>& values) const {
  values.assign(rows_, 0);
  std::vector<double> listed;
  for (const auto& [first_row, chunk] : pieces_[column]) {
    listed.resize(chunk->rows.size() / 2);
    read_chunk_values(*chunk, listed.empty() ? &values[first_row] : listed.data());
    for (size_t i = 0; i < listed.size(); ++i) values[first_row + chunk->row(i)] = listed[i];
  }
  if (!is_text_[column]) return;
  double* next = values.data();
  for (const Slab& slab : slabs_) {
    const auto own = slab.levels.find(column);
    expect(own != slab.levels.end(), "a text column lacks its levels");
    const ColumnView text = column_of(next, std::make_shared<const Labels>(own->second.labels));
    ColumnReader(schema_, text, column).convert(next, slab.rows, 1);
    expect(labels(column) == nullptr || std::count(next, next + slab.rows, -1) == 0,
           "a level is unknown");
    next += slab.rows;
  }
}

Table ColumnStore::table() const {
  std::vector<uint32_t> all(schema_.columns);
  std::iota(all.begin(), all.end(), 0);
  return table(all);
}

Table ColumnStore::table(std::span<const uint32_t> columns) const {
  size_t held = 0;
  for (const size_t column : columns) held += entries(column);
  if (held * kCellsPerEntry < rows_ * columns.size() &&
      std::ranges::none_of(
          columns,
          [&](size_t column) { return is_text_[column] || schema_.scales.contains(column); }))
    return sparse_table(columns);
  const auto storage = std::make_shared<std::vector<std::string>>(columns.size());
  Table dense{.rows = rows_, .columns = {}, .names = {}, .storage = storage};
  std::vector<double> values;
  for (size_t i = 0; i < columns.size(); ++i) {
    read(columns[i], values);
    std::string& bytes = (*storage)[i];
    const ValueType type = append_narrowed(values, bytes);
    bytes.shrink_to_fit();
    dense.columns.push_back(view_of(bytes.data(), type));
    dense.columns.back().kind = schema_.kind_of(columns[i]);
    if (labels(columns[i]) != nullptr)
      dense.columns.back().labels = std::make_shared<const Labels>(*labels(columns[i]));
  }
  return dense;
}

Table ColumnStore::sparse_table(std::span<const uint32_t> columns) const {
  std::vector<uint64_t> starts{0};
  std::vector<uint32_t> rows;
  std::vector<double> values;
  for (const size_t column : columns) {
    for (const auto& [first_row, chunk] : pieces_[column]) {
      values.resize(rows.size() + chunk->count);
      read_chunk_values(*chunk, &values[rows.size()]);
      for (size_t i = 0; i < chunk->count; ++i)
        rows.push_back(static_cast<uint32_t>(first_row + chunk->row(i)));
    }
    starts.push_back(rows.size());
  }
  return {.rows = rows_,
          .columns = {},
          .names = {},
          .sparse = std::make_shared<const SparseRows>(
              rows_, columns.size(), true, column_of(starts.data()), column_of(rows.data()),
              column_of(values.data()), rows.size())};
}

}  // namespace weald::cluster
