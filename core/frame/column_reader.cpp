#include "frame/column_reader.h"

#include <cmath>
#include <limits>

#include "frame/dates.h"
#include "frame/spelling.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald {
namespace {

constexpr double kMissingValue = std::numeric_limits<double>::quiet_NaN();

const char* kind_in_words(ColumnKind kind) {
  if (kind == ColumnKind::kDate) return "dates";
  return kind == ColumnKind::kDuration ? "durations" : "numbers";
}

}  // namespace

ColumnReader::ColumnReader(const Schema& schema, const ColumnView& view, size_t column)
    : schema_(schema),
      column_(column),
      kind_(schema.kind_of(column)),
      levels_(schema.levels_of(column)),
      given_kind_(view.kind),
      has_labels_(view.labels != nullptr) {
  if (!has_labels_) return;
  meanings_.reserve(view.labels->size());
  for (const std::string& label : *view.labels) meanings_.push_back(read_label(label));
}

double ColumnReader::read_label(const std::string& label) const {
  if (levels_ != nullptr) {
    if (const std::optional<uint32_t> level = levels_->find(label)) return *level;
    return kind_ == ColumnKind::kOrdered ? kMissingValue : -1;
  }
  const std::string_view text = without_blanks(label);
  if (text.empty()) return kMissingValue;
  std::optional<double> value;
  if (kind_ == ColumnKind::kPlain) value = parse_number(text);
  if (kind_ == ColumnKind::kDate) value = parse_date(text);
  if (value) return *value;
  refuse_holding("the text '" + label +
                 (kind_ == ColumnKind::kDate ? "', which is no date such as 2020-12-31" : "'"));
}

// A column with no values has no kind to speak of, so this is checked value by value.
double ColumnReader::read_number(double value) const {
  if (std::isnan(value)) return value;
  if (levels_ == nullptr) refuse_holding(kind_in_words(given_kind_));
  const double level = read_label(number_text(value));
  if (!(level >= 0) && levels_->are_mostly_words()) {
    refuse(describe_column(schema_.names, column_), " holds ", kind_in_words(given_kind_),
           ", but the model knows it by labels such as '", levels_->remembered_labels()[0], "'");
  }
  return level;
}

void ColumnReader::refuse_holding(const std::string& what) const {
  refuse(describe_column(schema_.names, column_),
         kind_ == ColumnKind::kPlain ? " is numeric" : " is of ",
         kind_ == ColumnKind::kPlain ? "" : kind_in_words(kind_), " in this model, but holds ",
         what);
}

template <class T>
void ColumnReader::convert(T* values, size_t rows, size_t step) const {
  if (has_labels_) {
    translate_labels<T>(meanings_, values, rows, step);
  } else if (levels_ != nullptr || given_kind_ != kind_) {
    for (size_t i = 0; i < rows; ++i)
      values[i * step] = static_cast<T>(read_number(values[i * step]));
  }
}
template void ColumnReader::convert(float*, size_t, size_t) const;
template void ColumnReader::convert(double*, size_t, size_t) const;

}  // namespace weald
