#include "convert.h"

#include <array>
#include <utility>

#include "support/error.h"

namespace weald::python {
namespace {

ValueType type_of(nb::dlpack::dtype dtype) {
  using enum ValueType;
  const std::array types = {
      std::pair{nb::dtype<float>(), kFloat32},   std::pair{nb::dtype<double>(), kFloat64},
      std::pair{nb::dtype<int8_t>(), kInt8},     std::pair{nb::dtype<int16_t>(), kInt16},
      std::pair{nb::dtype<int32_t>(), kInt32},   std::pair{nb::dtype<int64_t>(), kInt64},
      std::pair{nb::dtype<uint8_t>(), kUint8},   std::pair{nb::dtype<uint16_t>(), kUint16},
      std::pair{nb::dtype<uint32_t>(), kUint32}, std::pair{nb::dtype<uint64_t>(), kUint64},
      std::pair{nb::dtype<bool>(), kUint8}};
  for (const auto& [known, type] : types) {
    if (known == dtype) return type;
  }
  refuse("the core reads only float32, float64, integer and boolean arrays");
}

}  // namespace

void HostTable::add(const HostArray& array, std::optional<Labels> labels) {
  if (array.ndim() < 1 || array.ndim() > 2 || array.shape(0) != table.rows) {
    refuse("every column must have ", table.rows, " values");
  }
  const size_t columns = array.ndim() == 1 ? 1 : array.shape(1);
  if (table.columns.size() + columns > kMostColumns)
    refuse("X has more than ", kMostColumns, " columns, which is the limit");
  const auto bytes = static_cast<ptrdiff_t>(array.itemsize());
  ColumnView column{
      .data = static_cast<const char*>(array.data()),
      .stride = array.stride(0) * bytes,
      .type = type_of(array.dtype()),
      .labels = labels ? std::make_shared<const Labels>(std::move(*labels)) : nullptr};
  if (columns > 1) table.columns.reserve(table.columns.size() + columns);
  for (size_t i = 0; i < columns; ++i) {
    if (i > 0) column.data += array.stride(1) * bytes;
    table.columns.push_back(column);
  }
  arrays.push_back(array);
}

}  // namespace weald::python
