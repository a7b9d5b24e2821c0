#include "model/row_source.h"

#include <algorithm>
#include <cmath>
#include <new>

namespace weald {
namespace {

constexpr size_t kTileRows = 64;
// A larger block reloads each tree less often, until the block itself leaves the cache.
constexpr size_t kBlockBytes = size_t{2} << 20;
constexpr size_t kSparseBlockBytes = size_t{32} << 20;
constexpr size_t kHalfReach = size_t{1} << 30;

// The columns may lie in separate arrays, which pointers may not be subtracted across.
ptrdiff_t distance(const ColumnView& from, const ColumnView& to) {
  return reinterpret_cast<intptr_t>(to.data) - reinterpret_cast<intptr_t>(from.data);
}

}  // namespace

RowSource::RowSource(const Schema& schema, const Table& table) : table_(table), rows_(table.rows) {
  schema.check(table);
  if (table.sparse) {
    is_float_ = schema.categories.empty() && table.sparse->fits_float;
    for (const auto& [column, levels] : schema.categories)
      readers_.try_emplace(column, schema, ColumnView{}, column);
    return;
  }
  const std::vector<ColumnView>& columns = table.columns;
  const ColumnView& first = columns.front();
  column_stride_ = columns.size() > 1 ? distance(first, columns[1]) : 0;
  in_place_ = first.type == ValueType::kFloat32 || first.type == ValueType::kFloat64;
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnView& column = columns[i];
    is_float_ &= column.fits_float();
    in_place_ &= column.type == first.type && column.stride == first.stride &&
                 (i == 0 || distance(columns[i - 1], column) == column_stride_);
    if (ColumnReader::is_needed(schema, column, i)) readers_.try_emplace(i, schema, column, i);
  }
  if (!readers_.empty()) is_float_ = in_place_ = false;
  in_place_ &= std::abs(column_stride_) * columns.size() < kHalfReach &&
               std::abs(first.stride) * most_rows() < kHalfReach;
}

size_t RowSource::most_rows() const {
  if (table_.sparse)
    return std::clamp<size_t>(kSparseBlockBytes / row_bytes(), 1,
                              std::clamp<size_t>(rows(), 1, 128));
  return std::max(kBlockBytes / row_bytes(), std::min<size_t>(64, kHalfReach / row_bytes()));
}

template <class T>
void RowSource::convert(size_t first, size_t rows, T* out) const {
  const size_t width = table_.columns.size();
  for (size_t column = 0; column < width; ++column) {
    read_values(table_.columns[column], first_row_ + first, rows, out + column, width);
  }
  for (const auto& [column, reader] : readers_) reader.convert(out + column, rows, width);
  for (size_t i = 0; !order_.empty() && i < rows; ++i) {
    out[(i * width) + reordered_column_] = static_cast<T>(at(order_[first + i], reordered_column_));
  }
}

void RowSource::reorder(size_t column, std::vector<uint32_t> order) {
  reordered_column_ = column;
  order_ = std::move(order);
  in_place_ = false;
}

double RowSource::at(size_t row, size_t column) const {
  double value = table_.at(first_row_ + row, column);
  if (const auto reader = readers_.find(column); reader != readers_.end())
    reader->second.convert(&value, 1, 1);
  return value;
}

// calloc's pages take no memory until they are written. That pays if most never will be.
void* RowSource::zeroed_tile(BlockMemory& memory) const {
  constexpr size_t kPageBytes = 4096;
  const size_t bytes = (most_rows() * row_bytes()) + sizeof(double);
  if (table_.sparse->indices.size() * kPageBytes > bytes)
    return memory.values.reserve_zeroed((bytes / sizeof(double)) + 1);
  if (!memory.zero_pages) memory.zero_pages.reset(std::calloc(bytes + kCacheLine, 1));
  if (!memory.zero_pages) throw std::bad_alloc();
  return memory.zero_pages.get();
}

// A few rows, laid out by column, since rows of a sparse matrix mostly pass the same nodes.
template <class T>
RowBlock RowSource::scatter(size_t first, size_t rows, BlockMemory& memory) const {
  const SparseRows& sparse = *table_.sparse;
  const size_t stride = most_rows();
  T* tile = static_cast<T*>(zeroed_tile(memory));
  const auto write = [&](bool clears) {
    for (size_t row = 0; row < memory.rows; ++row) {
      for (size_t i = sparse.starts[memory.first + row]; i < sparse.starts[memory.first + row + 1];
           ++i) {
        tile[(sparse.indices[i] * stride) + row] = clears ? 0 : static_cast<T>(sparse.values[i]);
      }
    }
  };
  write(true);
  memory.first = first_row_ + first;
  memory.rows = rows;
  write(false);
  for (const auto& [column, reader] : readers_) {
    for (size_t row = 0; row < rows; ++row)
      tile[(column * stride) + row] = static_cast<T>(at(first + row, column));
  }
  for (size_t row = 0; !order_.empty() && row < rows; ++row) {
    tile[(reordered_column_ * stride) + row] =
        static_cast<T>(at(order_[first + row], reordered_column_));
  }
  return {.data = reinterpret_cast<const char*>(tile),
          .row_stride = sizeof(T),
          .column_stride = static_cast<ptrdiff_t>(stride * sizeof(T)),
          .rows = rows,
          .is_float = is_float_};
}

RowBlock RowSource::block(size_t first, size_t rows, BlockMemory& memory) const {
  if (table_.sparse)
    return is_float_ ? scatter<float>(first, rows, memory) : scatter<double>(first, rows, memory);
  if (in_place_) {
    const ColumnView& column = table_.columns.front();
    return {.data = column.data + (static_cast<ptrdiff_t>(first_row_ + first) * column.stride),
            .row_stride = column.stride,
            .column_stride = column_stride_,
            .rows = rows,
            .is_float = is_float_};
  }
  char* data =
      reinterpret_cast<char*>(memory.values.reserve((rows * row_bytes() / sizeof(double)) + 1));
  for (size_t done = 0; done < rows; done += kTileRows) {
    void* out = data + (done * row_bytes());
    const size_t count = std::min(kTileRows, rows - done);
    if (is_float_) {
      convert(first + done, count, static_cast<float*>(out));
    } else {
      convert(first + done, count, static_cast<double*>(out));
    }
  }
  return {.data = data,
          .row_stride = static_cast<ptrdiff_t>(row_bytes()),
          .column_stride = static_cast<ptrdiff_t>(is_float_ ? sizeof(float) : sizeof(double)),
          .rows = rows,
          .is_float = is_float_};
}

void RowSource::copy(size_t first, size_t rows, Layout to, Job& job) const {
  const size_t most = most_rows();
  const size_t tasks = (rows + most - 1) / most;
  std::vector<BlockMemory> memories(job.workers(tasks));
  job.parallel_for(tasks, [&](size_t task, size_t worker) {
    const size_t done = task * most;
    const RowBlock own = block(first + done, std::min(most, rows - done), memories[worker]);
    for (size_t column = 0; column < table_.width(); ++column) {
      for (size_t row = 0; row < own.rows; ++row)
        to.data[((done + row) * to.row_step) + (column * to.column_step)] = own.at(row, column);
    }
  });
}

}  // namespace weald
