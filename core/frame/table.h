// A host's data, viewed in place: strided columns of any real type. The host keeps it alive.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frame/sparse_rows.h"

namespace weald {

inline constexpr size_t kMostRows = (size_t{1} << 31) - 1024;
inline constexpr size_t kMostColumns = size_t{1} << 26;

// Refuses a table past those limits.
void check_size(size_t rows, size_t columns);

enum class ValueType : uint8_t {
  kFloat32,
  kFloat64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64
};

using Labels = std::vector<std::string>;

// What the host's type says of a column. The numbers are part of the model format.
enum class ColumnKind : uint8_t {
  kPlain,    // numbers or, with labels, a categorical type
  kText,     // the labels come from plain text
  kOrdered,  // the labels are in their declared order
  kDate,     // seconds since 1970-01-01 00:00 UTC
  kDuration  // seconds; a time of day counts from midnight
};

// As the hosts call them.
inline constexpr std::array<std::string_view, 5> kColumnKindNames = {"plain", "text", "ordered",
                                                                     "date", "duration"};
ColumnKind column_kind(std::string_view name);

inline bool is_time(ColumnKind kind) {
  return kind == ColumnKind::kDate || kind == ColumnKind::kDuration;
}

// NaN is missing. In a column with labels, values are positions in `labels`, and anything that is
// not one is missing.
struct ColumnView {
  const char* data;
  ptrdiff_t stride;  // in bytes
  ValueType type;
  std::shared_ptr<const Labels> labels;
  ColumnKind kind = ColumnKind::kPlain;

  // Whether float holds every value exactly.
  bool fits_float() const {
    using enum ValueType;
    return !labels && (type == kFloat32 || type == kInt8 || type == kInt16 || type == kUint8 ||
                       type == kUint16);
  }
};

struct Table {
  size_t rows = 0;
  std::vector<ColumnView> columns;
  std::vector<std::string> names;                 // one for each column, or none
  std::shared_ptr<const SparseRows> sparse = {};  // in place of `columns`
  std::shared_ptr<const void> storage = {};       // what the columns view, unless the host owns it

  bool on_gpu = false;   // the columns are one matrix there, which only core/device/ can read
  size_t first_row = 0;  // what the host calls it, for messages

  size_t width() const { return sparse ? sparse->columns : columns.size(); }
  // These columns of a dense table, in this order.
  Table select(const std::vector<size_t>& positions) const;

  std::vector<double> read(size_t column) const;
  double at(size_t row, size_t column) const;
};

// "column 'age'" or "column 3", for messages.
std::string describe_column(const std::vector<std::string>& names, size_t column);

// Copies `rows` values from row `first` on to out[0], out[step], ... T is float or double.
template <class T>
void read_values(const ColumnView& column, size_t first, size_t rows, T* out, size_t step);

// Replaces each label position by meanings[position], and anything else by NaN.
template <class T>
void translate_labels(std::span<const double> meanings, T* values, size_t rows, size_t step);

}  // namespace weald
