#include "frame/sparse_rows.h"

#include <algorithm>
#include <numeric>

#include "frame/table.h"
#include "support/error.h"

namespace weald {
namespace {

template <class Index>
std::vector<Index> read_indices(const ColumnView& view, size_t size, size_t limit) {
  constexpr size_t kStretch = 4096;
  std::vector<double> read(std::min(size, kStretch));
  std::vector<Index> indices(size);
  for (size_t i = 0; i < size; ++i) {
    if (i % kStretch == 0) read_values(view, i, std::min(kStretch, size - i), read.data(), 1);
    const double index = read[i % kStretch];
    if (!(index >= 0 && index < static_cast<double>(limit)))
      refuse("the sparse matrix X has an index out of range");
    indices[i] = static_cast<Index>(index);
  }
  return indices;
}

}  // namespace

SparseRows::SparseRows(size_t rows, size_t width, bool by_column, const ColumnView& given_starts,
                       const ColumnView& given_indices, const ColumnView& given_values,
                       size_t entries)
    : columns(by_column ? rows : width) {
  check_size(rows, width);
  starts = read_indices<size_t>(given_starts, (by_column ? width : rows) + 1, entries + 1);
  if (starts.front() != 0 || !std::ranges::is_sorted(starts))
    refuse("the sparse matrix X has offsets out of order");
  indices = read_indices<uint32_t>(given_indices, starts.back(), columns);
  values.resize(starts.back());
  read_values(given_values, 0, values.size(), values.data(), 1);
  bool ascending = true;
  for (size_t row = 0; ascending && row + 1 < starts.size(); ++row) {
    ascending = std::is_sorted(indices.data() + starts[row], indices.data() + starts[row + 1]);
  }
  // Transposing puts the indices in order.
  if (by_column || !ascending) *this = by_column ? transposed() : transposed().transposed();
  add_up_repeats();
}

void SparseRows::add_up_repeats() {
  size_t kept = 0;
  for (size_t row = 0, i = 0; row < rows(); starts[++row] = kept) {
    for (const size_t first = kept; i < starts[row + 1]; ++i) {
      if (kept > first && indices[kept - 1] == indices[i]) {
        values[kept - 1] += values[i];
      } else {
        indices[kept] = indices[i];
        values[kept++] = values[i];
      }
    }
  }
  indices.resize(kept);
  values.resize(kept);
}

double SparseRows::at(size_t row, size_t column) const {
  const uint32_t* end = indices.data() + starts[row + 1];
  const uint32_t* found = std::lower_bound(indices.data() + starts[row], end, column);
  return found != end && *found == column ? values[found - indices.data()] : 0;
}

SparseRows SparseRows::transposed() const {
  SparseRows other;
  other.columns = rows();
  other.starts.resize(columns + 1);
  other.indices.resize(indices.size());
  other.values.resize(values.size());
  for (const uint32_t column : indices) ++other.starts[column + 1];
  std::partial_sum(other.starts.begin(), other.starts.end(), other.starts.begin());
  std::vector<size_t> next = other.starts;
  for (size_t row = 0; row < rows(); ++row) {
    for (size_t i = starts[row]; i < starts[row + 1]; ++i) {
      const size_t at = next[indices[i]]++;
      other.indices[at] = static_cast<uint32_t>(row);
      other.values[at] = values[i];
    }
  }
  return other;
}

}  // namespace weald
