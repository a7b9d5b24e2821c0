#pragma once

#include "device/gpu_forest_api.h"

namespace weald::gpu {

// Values go to the GPU in parts of about this many, which bounds the copies on both sides.
inline constexpr size_t kPartCells = size_t{1} << 24;

// Some columns of a table that is on the GPU.
inline Matrix matrix_of(const Table& table, size_t first, size_t count) {
  const ColumnView& column = table.columns[first];
  return {.data = column.data,
          .rows = table.rows,
          .columns = count,
          .row_stride = column.stride,
          .column_stride = count > 1 ? table.columns[first + 1].data - column.data : 0,
          .type = column.type,
          .on_gpu = true};
}

// Doubles of the host's, column after column.
inline Matrix matrix_of(const double* values, size_t rows, size_t columns) {
  return {.data = reinterpret_cast<const char*>(values),
          .rows = rows,
          .columns = columns,
          .row_stride = sizeof(double),
          .column_stride = static_cast<ptrdiff_t>(rows * sizeof(double)),
          .type = ValueType::kFloat64,
          .on_gpu = false};
}

}  // namespace weald::gpu
