#include "frame/target.h"

#include <algorithm>
#include <cmath>

#include "support/bytes.h"
#include "support/error.h"

namespace weald {

constexpr size_t kMostClasses = 1'000'000;  // of all outputs together

size_t Outputs::first_column(size_t output) const {
  if (!classifies()) return output;
  size_t column = 0;
  for (size_t earlier = 0; earlier < output; ++earlier) column += classes[earlier].size();
  return column;
}

uint64_t Target::fingerprint() const {
  const auto of = [](const auto& items) {
    return checksum({reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]});
  };
  return outputs.classifies() ? of(columns) : of(values);
}

Target::Target(const Table& table, bool skips_missing) : rows(table.rows) {
  outputs.count = table.columns.size();
  if (outputs.count == 0) refuse("y has no columns");
  size_t first_column = 0;
  for (size_t output = 0; output < outputs.count; ++output) {
    const auto& labels = table.columns[output].labels;
    if (!labels != !table.columns[0].labels) refuse("y mixes classes and numeric responses");
    std::vector<double> given = table.read(output);
    const auto is_missing = [&](double value) {
      return std::isnan(value) ||
             (labels && (value < 0 || value >= static_cast<double>(labels->size())));
    };
    const auto present = std::ranges::find_if_not(given, is_missing);
    for (size_t row = 0; row < rows; ++row) {
      if (std::isinf(given[row])) refuse("y contains infinity in row ", row + table.first_row);
      if (!is_missing(given[row])) continue;
      if (!skips_missing || present == given.end())
        refuse("y contains a missing value (NaN) in row ", row + table.first_row);
      absent.resize(rows);
      absent[row] = true;
      given[row] = *present;
    }
    if (labels) {
      if (first_column + labels->size() > kMostClasses)
        refuse("y has ", first_column + labels->size(), " classes; the limit is ", kMostClasses);
      outputs.classes.push_back(*labels);
      for (const double value : given) {
        columns.push_back(static_cast<uint32_t>(first_column) + static_cast<uint32_t>(value));
      }
      first_column += labels->size();
    } else {
      for (const double value : given) values.push_back(value + 0.0);
    }
  }
}

}  // namespace weald
