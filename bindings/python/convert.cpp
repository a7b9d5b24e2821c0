#include "convert.h"

#include <array>
#include <utility>

#include "support/buffer.h"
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

template <class Array>
ColumnView first_column(const Array& array) {
  return {.data = static_cast<const char*>(array.data()),
          .stride = array.stride(0) * static_cast<ptrdiff_t>(array.itemsize()),
          .type = type_of(array.dtype()),
          .labels = nullptr};
}

template <class Array>
void append(const Array& array, ColumnView column, Table& table) {
  const size_t columns = array.ndim() == 1 ? 1 : array.shape(1);
  check_size(0, table.columns.size() + columns);
  if (columns > 1) reserve_large(table.columns, table.columns.size() + columns);
  for (size_t i = 0; i < columns; ++i) {
    if (i > 0) column.data += array.stride(1) * static_cast<ptrdiff_t>(array.itemsize());
    table.columns.push_back(column);
  }
}

}  // namespace

void HostTable::add(const HostArray& array, std::optional<Labels> labels, const std::string& kind) {
  if (array.ndim() < 1 || array.ndim() > 2 || array.shape(0) != table.rows) {
    refuse("every column must have ", table.rows, " values");
  }
  ColumnView column = first_column(array);
  if (labels) column.labels = std::make_shared<const Labels>(std::move(*labels));
  column.kind = column_kind(kind);
  append(array, column, table);
  arrays.push_back(array);
}

void HostTable::set_on_gpu(const GpuMatrix& matrix) {
  if (matrix.device_id() != 0) {
    refuse("X is on GPU ", matrix.device_id(),
           ", but weald uses GPU 0; choose which that is with CUDA_VISIBLE_DEVICES");
  }
  table = {.rows = matrix.shape(0), .columns = {}, .names = {}, .on_gpu = true};
  append(matrix, first_column(matrix), table);
  gpu_matrix = matrix;
}

void HostTable::set_sparse(size_t columns, bool by_column, const HostArray& starts,
                           const HostArray& indices, const HostArray& values) {
  if (starts.ndim() != 1 || indices.ndim() != 1 || values.ndim() != 1 ||
      starts.size() != (by_column ? columns : table.rows) + 1) {
    refuse("the arrays of the sparse matrix X do not fit its shape");
  }
  const nb::gil_scoped_release released;
  table.sparse = std::make_shared<const SparseRows>(
      table.rows, columns, by_column, first_column(starts), first_column(indices),
      first_column(values), std::min(indices.size(), values.size()));
}

void bind_table(nb::module_& module) {
  nb::class_<HostTable>(module, "Table")
      .def(
          "__init__",
          [](HostTable* self, size_t rows, Labels names) {
            new (self) HostTable{.table = {.rows = rows, .columns = {}, .names = std::move(names)},
                                 .arrays = {}};
          },
          "rows"_a, "names"_a)
      .def("add", &HostTable::add, "values"_a, "labels"_a = nb::none(), "kind"_a = "plain")
      .def("set_on_gpu", &HostTable::set_on_gpu)
      .def("set_sparse", &HostTable::set_sparse);
}

}  // namespace weald::python
