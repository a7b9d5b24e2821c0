// Turns the values of a host's column into the numbers that a model's trees split on: a level, or
// -1 if it is unknown; a place among ordered levels, or NaN if it is unknown; seconds; or a number.
#pragma once

#include <vector>

#include "frame/schema.h"

namespace weald {

class ColumnReader {
 public:
  // Whether the column holds anything but those numbers.
  static bool is_needed(const Schema& schema, const ColumnView& view, size_t column) {
    return view.labels || view.kind != ColumnKind::kPlain || schema.categories.contains(column) ||
           schema.scales.contains(column);
  }

  // Refuses values of another kind than the model's. The schema must outlive it.
  ColumnReader(const Schema& schema, const ColumnView& view, size_t column);

  // In place, for values[0], values[step], ... T is float or double.
  template <class T>
  void convert(T* values, size_t rows, size_t step) const;

 private:
  double read_label(const std::string& label) const;
  double read_number(double value) const;
  [[noreturn]] void refuse_holding(const std::string& what) const;

  const Schema& schema_;
  size_t column_;
  ColumnKind kind_;       // the model's
  const Levels* levels_;  // null unless the model has levels there
  ColumnKind given_kind_;
  bool has_labels_;
  std::vector<double> meanings_;  // of the labels
};

}  // namespace weald
