// The responses or classes to be learned, for one or more outputs.
#pragma once

#include <cstdint>
#include <vector>

#include "frame/table.h"

namespace weald {

// The shape of a prediction: a column for each output of a regression, or for each class of each
// output of a classification.
struct Outputs {
  size_t count = 0;
  std::vector<Labels> classes;  // for each output, in the host's order; none for a regression

  bool classifies() const { return !classes.empty(); }
  // The first column of an output. first_column(count) is the width.
  size_t first_column(size_t output) const;
  size_t width() const { return first_column(count); }

  bool operator==(const Outputs&) const = default;
};

struct Target {
  // Columns with labels are classes. Refuses an infinite value, and a missing one unless
  // `skips_missing`. A row with one then holds another row's value, which must go unused.
  explicit Target(const Table& table, bool skips_missing = false);

  bool has(size_t row) const { return absent.empty() || !absent[row]; }

  const double* responses(size_t output) const { return &values[output * rows]; }
  const uint32_t* classes(size_t output) const { return &columns[output * rows]; }

  uint64_t fingerprint() const;

  size_t rows;
  Outputs outputs;
  std::vector<bool> absent;       // by row, if any is missing
  std::vector<double> values;     // regression: outputs x rows
  std::vector<uint32_t> columns;  // classification: outputs x rows, each a column of a prediction
};

}  // namespace weald
