// The means, spreads and correlations of a table's columns, within classes of its rows.
#pragma once

#include <span>

#include "abc/abc_matrix.h"
#include "frame/table.h"

namespace weald::abc {

struct Moments {
  // `classes` has a number below `class_count` for each row, and every class has a row.
  Moments(const Table& table, std::span<const uint32_t> classes, size_t class_count, Job& job);

  std::vector<Vector> means;  // for each class, by column
  // One over each column's pooled standard deviation. A column that does not vary within classes
  // has 0 here, and in its means and correlations.
  Vector scales;
  Triangle correlations;

 private:
  void find_means(const Table& table, std::span<const uint32_t> classes, Job& job);
  void add_products(const Table& table, std::span<const uint32_t> classes, Job& job);
};

}  // namespace weald::abc
