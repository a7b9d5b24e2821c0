// Presents a host's table to the trees as blocks of plain numbers: in place if it is one float
// matrix, or else converted a block at a time. A category becomes its level in the model, or -1.
#pragma once

#include <map>
#include <vector>

#include "frame/schema.h"
#include "frame/table.h"
#include "support/buffer.h"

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

class RowSource {
 public:
  RowSource(const Schema& schema, const Table& table);

  size_t rows() const { return table_.rows; }
  bool is_float() const { return is_float_; }
  size_t most_rows() const;  // in a block
  size_t row_bytes() const {
    return table_.columns.size() * (is_float_ ? sizeof(float) : sizeof(double));
  }
  RowBlock block(size_t first, size_t rows, Buffer<double>& memory) const;

 private:
  template <class T>
  void convert(size_t first, size_t rows, T* out) const;

  const Schema& schema_;
  const Table& table_;
  std::map<size_t, std::vector<double>> meanings_;  // of the labels of each column that has them
  bool is_float_ = true;
  bool in_place_ = false;
  ptrdiff_t column_stride_ = 0;
};

}  // namespace weald
