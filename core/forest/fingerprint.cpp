#include "forest/fingerprint.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "device/gpu_library.h"
#include "device/gpu_matrix.h"
#include "device/gpu_matrix_api.h"
#include "model/row_source.h"
#include "support/bytes.h"
#include "support/settings.h"

namespace weald {
namespace {

// These bound the work at some tens of microseconds, which is little even beside one small tree.
constexpr size_t kHashedCells = size_t{1} << 12;
constexpr size_t kHashedPerRow = 128;  // of the cells that are not zero

// The rows that count are 0, step, 2 * step, ...
size_t fingerprint_step(size_t rows, size_t columns) {
  const size_t hashed_rows = kHashedCells / std::clamp<size_t>(columns, 1, kHashedPerRow);
  return std::max<size_t>(1, (rows + hashed_rows - 1) / hashed_rows);
}

// Zero has the key 0, and so adds nothing, whether a sparse matrix stores it or not.
uint64_t key_of_number(double value) {
  constexpr int kSpareBits = 29;  // that double has beyond float
  if (std::isnan(value)) return UINT64_MAX;
  return (std::bit_cast<uint64_t>(value + 0.0) + (uint64_t{1} << (kSpareBits - 1))) >> kSpareBits;
}

uint64_t key_of_label(const std::string& label) { return label == "0" ? 0 : checksum(label); }

// `level` is what the trees see. A model need not hold every label that it was fitted on.
uint64_t key_of_level(const Levels& levels, double level, const Table& table, size_t row,
                      size_t column) {
  if (std::isnan(level)) return key_of_number(level);
  if (level >= 0) return key_of_label(levels.labels()[static_cast<size_t>(level)]);
  const double given = table.at(row, column);
  const Labels* labels = table.sparse ? nullptr : table.columns[column].labels.get();
  return key_of_label(labels != nullptr ? (*labels)[static_cast<size_t>(given)]
                                        : number_text(given));
}

// `column_of(i)` gives the row's columns in ascending order, and `key_in(column)` their keys.
template <class ColumnOf, class KeyIn>
uint64_t hash_row(size_t row, size_t cells, const ColumnOf& column_of, const KeyIn& key_in) {
  uint64_t sum = 0;
  for (size_t i = 0, hashed = 0; i < cells && hashed < kHashedPerRow; ++i) {
    const size_t column = column_of(i);
    const uint64_t key = key_in(column);
    if (key == 0) continue;
    sum += mix(key ^ mix((row * kMostColumns) + column));
    ++hashed;
  }
  return sum;
}

uint64_t hash_table_row(const Schema& schema, const Table& table, const RowSource& source,
                        size_t row, size_t place) {
  const auto key_in = [&](size_t column) {
    const double value = source.at(row, column);
    const auto levels = schema.categories.find(column);
    return levels == schema.categories.end()
               ? key_of_number(value)
               : key_of_level(levels->second, value, table, row, column);
  };
  if (!table.sparse) return hash_row(place, schema.columns, std::identity(), key_in);
  const SparseRows& sparse = *table.sparse;
  const auto column_of = [&](size_t i) { return sparse.indices[sparse.starts[row] + i]; };
  return hash_row(place, sparse.starts[row + 1] - sparse.starts[row], column_of, key_in);
}

// Only the rows that count come to the host, and at most 8 MB of them at a time if they are wide.
uint64_t hash_from_gpu(const Table& table) {
  const size_t columns = table.width();
  const size_t step = fingerprint_step(table.rows, columns);
  const size_t counted = (table.rows + step - 1) / step;
  const size_t together = std::clamp<size_t>((size_t{1} << 20) / columns, 1, counted);
  std::vector<double> values(together * columns);
  uint64_t sum = 0;
  for (size_t first = 0; first < counted; first += together) {
    gpu::Matrix part = gpu::matrix_of(table, 0, columns);
    part.row_stride *= static_cast<ptrdiff_t>(step);
    part.data += static_cast<ptrdiff_t>(first) * part.row_stride;
    part.rows = std::min(together, counted - first);
    gpu::check(gpu::find_api<gpu::MatrixApi>().copy_to_host(&part, values.data()));
    for (size_t i = 0; i < part.rows; ++i) {
      sum += hash_row((first + i) * step, columns, std::identity(),
                      [&](size_t column) { return key_of_number(values[(i * columns) + column]); });
    }
  }
  return sum;
}

}  // namespace

uint64_t fingerprint(const Schema& schema, const Table& table) {
  if (table.on_gpu) return hash_from_gpu(table);
  const RowSource source(schema, table);
  const size_t step = fingerprint_step(table.rows, schema.columns);
  uint64_t sum = 0;
  for (size_t row = 0; row < table.rows; row += step)
    sum += hash_table_row(schema, table, source, row, row);
  return sum;
}

uint64_t fingerprint(const Schema& schema, const Table& part, std::span<const uint32_t> places,
                     size_t rows) {
  const RowSource source(schema, part);
  const size_t step = fingerprint_step(rows, schema.columns);
  uint64_t sum = 0;
  for (size_t row = 0; row < part.rows; ++row) {
    if (places[row] % step == 0) sum += hash_table_row(schema, part, source, row, places[row]);
  }
  return sum;
}

uint64_t fingerprint(const Frame& frame) {
  if (frame.is_sparse()) return fingerprint(frame.schema(), frame.decode());
  const size_t step = fingerprint_step(frame.rows(), frame.columns());
  uint64_t sum = 0;
  for (size_t row = 0; row < frame.rows(); row += step) {
    sum += hash_row(row, frame.columns(), std::identity(), [&](size_t feature) {
      const FrameColumn& column = frame.column(feature);
      const uint32_t rank = RankView{column.ranks, column.width, column.mask}[row];
      if (rank == column.missing) return key_of_number(std::numeric_limits<double>::quiet_NaN());
      return column.categorical ? key_of_label(frame.schema().categories.at(feature).labels()[rank])
                                : key_of_number(column.greatest(rank));
    });
  }
  return sum;
}

}  // namespace weald
