// Presents a host's table to the trees as blocks of plain numbers: in place if it is one float
// matrix, or else converted a block at a time, as ColumnReader does.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "frame/column_reader.h"
#include "frame/schema.h"
#include "frame/table.h"
#include "support/buffer.h"
#include "support/job.h"

namespace weald {

// Every value lies within 2^31 bytes of `data`.
struct RowBlock {
  const char* data;
  ptrdiff_t row_stride;  // in bytes
  ptrdiff_t column_stride;
  size_t rows;
  bool is_float;  // or else double

  double at(size_t row, size_t column) const {
    const char* address = data + (static_cast<ptrdiff_t>(row) * row_stride) +
                          (static_cast<ptrdiff_t>(column) * column_stride);
    const auto read = [&](auto value) -> double {
      std::memcpy(&value, address, sizeof value);
      return value;
    };
    return is_float ? read(0.0F) : read(0.0);
  }
};

// One thread's room for blocks.
struct BlockMemory {
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  Buffer<double> values;
  std::unique_ptr<void, Free> zero_pages;  // in place of `values`, for very few sparse entries
  size_t first = 0;  // the sparse rows that it holds; it is zero apart from them
  size_t rows = 0;
};

class RowSource {
 public:
  RowSource(const Schema& schema, const Table& table);

  size_t rows() const { return rows_; }
  // From now on, its rows are these of the table. It must not be reordered.
  void narrow(size_t first, size_t rows) {
    first_row_ = first;
    rows_ = rows;
  }
  bool is_sparse() const { return table_.sparse != nullptr; }
  size_t most_rows() const;  // in a block
  size_t row_bytes() const { return table_.width() * (is_float_ ? sizeof(float) : sizeof(double)); }
  RowBlock block(size_t first, size_t rows, BlockMemory& memory) const;
  // Where value (row, column) of a copy goes.
  struct Layout {
    double* data;
    size_t row_step;
    size_t column_step;
  };
  void copy(size_t first, size_t rows, Layout to, Job& job) const;

  // Any one value, as the trees see it.
  double at(size_t row, size_t column) const;
  // Makes row i read that one column from row order[i].
  void reorder(size_t column, std::vector<uint32_t> order);

  // Whether a row stops at a split that never saw its value, and does not follow the heavier child.
  bool stops_at_unseen = false;

 private:
  template <class T>
  RowBlock scatter(size_t first, size_t rows, BlockMemory& memory) const;
  template <class T>
  void convert(size_t first, size_t rows, T* out) const;
  void* zeroed_tile(BlockMemory& memory) const;

  const Table& table_;
  size_t first_row_ = 0;
  size_t rows_;
  std::map<size_t, ColumnReader> readers_;  // of the columns that need one
  size_t reordered_column_ = 0;
  std::vector<uint32_t> order_;  // empty unless a column is reordered
  bool is_float_ = true;
  bool in_place_ = false;
  ptrdiff_t column_stride_ = 0;
};

}  // namespace weald
