// The means, spreads and correlations of a table's columns, within classes of its rows.
#pragma once

#include <optional>
#include <span>

#include "abc/abc_folds.h"
#include "abc/abc_matrix.h"

namespace weald::abc {

struct Moments {
  // For each class, by column: its mean less the mean of all classes' means. 0 if it has no row.
  std::vector<Vector> offsets;
  // One over each column's pooled standard deviation. A column that does not vary within classes
  // has 0 here, and in its correlations.
  Vector scales;
  Triangle correlations;
};

// The sums over all rows, from which those of one fold can be taken away. Its arguments must
// outlive it.
class FoldedMoments {
 public:
  // `classes` has a number below `class_count` for each row, and every class has a row.
  FoldedMoments(const Table& table, std::span<const uint32_t> classes, size_t class_count,
                const Folds& folds, Job& job);

  // By column, the mean of the classes' means.
  Vector centres() const;
  Moments of_all_rows() const;
  Moments without(size_t fold, Job& job);

 private:
  // Of some rows' deviations from their classes' means, in units of each column's range.
  struct Sums {
    Triangle products;
    Vector by_class;  // strips of columns, with an entry for each class
  };

  void find_means(Job& job);
  Sums add_up(std::span<const uint32_t> rows, Job& job) const;
  Moments standardise(Triangle products, std::vector<Vector> means, const Vector& sizes) const;

  const Table& table_;
  std::span<const uint32_t> classes_;
  const Folds& folds_;
  Vector sizes_;               // of the classes
  std::vector<Vector> means_;  // for each class, by column
  Vector units_;               // one over each column's range, so that no product can overflow
  Triangle products_;
  std::array<std::optional<Sums>, kFolds> kept_;
};

}  // namespace weald::abc
