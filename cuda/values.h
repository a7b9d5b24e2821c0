// Reads a caller's numbers.
#pragma once

#include "device/gpu_forest_api.h"
#include "stream.h"
#include "support/ordered_key.h"
#include "support/scalar.h"

namespace weald::gpu {

inline constexpr uint64_t kMissing = UINT64_MAX;  // the key of NaN

template <class T>
WEALD_SHARED double read_as(const char* address) {
  return static_cast<double>(*reinterpret_cast<const T*>(address));
}

WEALD_SHARED inline double read(const Matrix& matrix, size_t row, size_t column) {
  const char* at = matrix.data + (static_cast<ptrdiff_t>(row) * matrix.row_stride) +
                   (static_cast<ptrdiff_t>(column) * matrix.column_stride);
  // clang-format off
  switch (matrix.type) {
    case ValueType::kFloat32: return read_as<float>(at);
    case ValueType::kInt8: return read_as<int8_t>(at);
    case ValueType::kInt16: return read_as<int16_t>(at);
    case ValueType::kInt32: return read_as<int32_t>(at);
    case ValueType::kInt64: return read_as<int64_t>(at);
    case ValueType::kUint8: return read_as<uint8_t>(at);
    case ValueType::kUint16: return read_as<uint16_t>(at);
    case ValueType::kUint32: return read_as<uint32_t>(at);
    case ValueType::kUint64: return read_as<uint64_t>(at);
    default: return read_as<double>(at);
  }
  // clang-format on
}

// The same matrix, ready for this stream's kernels.
inline Matrix bring(Stream& stream, Matrix matrix, Array<char>& copy) {
  if (matrix.on_gpu) {
    Stream::wait_for_all();
  } else {
    matrix.data = stream.upload(copy, matrix.data, matrix.rows * matrix.columns * sizeof(double));
  }
  return matrix;
}

}  // namespace weald::gpu
