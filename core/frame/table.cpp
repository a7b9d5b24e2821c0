#include "frame/table.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "support/error.h"

namespace weald {
namespace {

template <class From, class T>
void convert(const char* data, ptrdiff_t stride, size_t rows, T* out, size_t step) {
#pragma GCC unroll 8
  for (size_t i = 0; i < rows; ++i, data += stride) {
    From value;
    std::memcpy(&value, data, sizeof value);
    out[i * step] = static_cast<T>(value);
  }
}

}  // namespace

void check_size(size_t rows, size_t columns) {
  if (rows > kMostRows) refuse("X has ", rows, " rows; the limit is ", kMostRows);
  if (columns > kMostColumns) refuse("X has ", columns, " columns; the limit is ", kMostColumns);
}

ColumnKind column_kind(std::string_view name) {
  const auto* found = std::ranges::find(kColumnKindNames, name);
  if (found == kColumnKindNames.end()) refuse("there is no kind of column named '", name, "'");
  return static_cast<ColumnKind>(found - kColumnKindNames.begin());
}

Table Table::select(const std::vector<size_t>& positions) const {
  Table chosen{.rows = rows, .columns = {}, .names = {}, .storage = storage};
  for (const size_t position : positions) {
    chosen.columns.push_back(columns.at(position));
    if (!names.empty()) chosen.names.push_back(names[position]);
  }
  return chosen;
}

std::string describe_column(const std::vector<std::string>& names, size_t column) {
  return names.empty() ? "column " + std::to_string(column) : "column '" + names[column] + "'";
}

std::vector<double> Table::read(size_t column) const {
  std::vector<double> values(rows);
  read_values(columns[column], 0, rows, values.data(), 1);
  return values;
}

double Table::at(size_t row, size_t column) const {
  if (sparse) return sparse->at(row, column);
  double value = 0;
  read_values(columns[column], row, 1, &value, 1);
  return value;
}

template <class T>
void read_values(const ColumnView& column, size_t first, size_t rows, T* out, size_t step) {
  // In the order of ValueType.
  static constexpr decltype(&convert<float, T>) kConverters[] = {
      convert<float, T>,    convert<double, T>,  convert<int8_t, T>,  convert<int16_t, T>,
      convert<int32_t, T>,  convert<int64_t, T>, convert<uint8_t, T>, convert<uint16_t, T>,
      convert<uint32_t, T>, convert<uint64_t, T>};
  const char* data = column.data + (static_cast<ptrdiff_t>(first) * column.stride);
  kConverters[static_cast<size_t>(column.type)](data, column.stride, rows, out, step);
}
template void read_values(const ColumnView&, size_t, size_t, float*, size_t);
template void read_values(const ColumnView&, size_t, size_t, double*, size_t);

template <class T>
void translate_labels(std::span<const double> meanings, T* values, size_t rows, size_t step) {
  for (size_t i = 0; i < rows; ++i) {
    T& value = values[i * step];
    value = value >= 0 && value < static_cast<double>(meanings.size())
                ? static_cast<T>(meanings[static_cast<size_t>(value)])
                : std::numeric_limits<T>::quiet_NaN();
  }
}
template void translate_labels(std::span<const double>, float*, size_t, size_t);
template void translate_labels(std::span<const double>, double*, size_t, size_t);

}  // namespace weald
