// A sparse matrix, by row. An absent entry is zero; only NaN is missing.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace weald {

class ColumnSlots;
struct ColumnView;

struct SparseRows {
  // Copies and checks a host's compressed matrix of `entries` entries, by column or by row. Within
  // a row or column they may come in any order, and repeats are added up.
  SparseRows(size_t rows, size_t columns, bool by_column, const ColumnView& starts,
             const ColumnView& indices, const ColumnView& values, size_t entries);

  size_t rows() const { return starts.size() - 1; }
  double at(size_t row, size_t column) const;
  // Null unless there are more columns than entries. The columns in `also` count as held.
  std::shared_ptr<const ColumnSlots> slots(std::span<const uint32_t> also = {}) const;
  // With `slots`, the result has a row for each slot.
  SparseRows transposed(const ColumnSlots* slots = nullptr) const;

  size_t columns = 0;
  std::vector<size_t> starts;
  std::vector<uint32_t> indices;  // ascending within a row
  std::vector<double> values;
  bool fits_float = false;  // whether float holds every value exactly

 private:
  SparseRows() = default;
  void sort_rows();
  void add_up_repeats();
};

}  // namespace weald
