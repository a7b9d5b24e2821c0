#include "frame/sparse_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "frame/by_column.h"
#include "frame/table.h"
#include "support/buffer.h"
#include "support/error.h"

namespace weald {
namespace {

template <class Index>
std::vector<Index> read_indices(const ColumnView& view, size_t size, size_t limit) {
  constexpr size_t kStretch = 4096;
  std::vector<double> read;
  std::vector<Index> indices;
  reserve_large(indices, size);
  for (size_t first = 0; first < size; first += kStretch) {
    read.resize(std::min(kStretch, size - first));
    read_values(view, first, read.size(), read.data(), 1);
    const auto in_range = [end = static_cast<double>(limit)](double index) {
      return index >= 0 && index < end;
    };
    if (!std::ranges::all_of(read, in_range))
      refuse("the sparse matrix X has an index out of range");
    indices.insert(indices.end(), read.begin(), read.end());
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
  reserve_large(values, starts.back());
  values.resize(starts.back());
  read_values(given_values, 0, values.size(), values.data(), 1);
  bool ascending = true;
  for (size_t row = 0; ascending && row + 1 < starts.size(); ++row) {
    uint32_t falls = 0;
    for (size_t i = starts[row] + 1; i < starts[row + 1]; ++i)
      falls |= static_cast<uint32_t>(indices[i] <= indices[i - 1]);
    ascending = falls == 0;
  }
  if (by_column) *this = transposed();
  if (!by_column && !ascending) sort_rows();
  if (!ascending) add_up_repeats();
  fits_float =
      (ascending && given_values.fits_float()) || std::ranges::none_of(values, [](double value) {
        return std::islessgreater(double{static_cast<float>(value)}, value);
      });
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

std::shared_ptr<const ColumnSlots> SparseRows::slots(std::span<const uint32_t> also) const {
  constexpr size_t kFewColumns = size_t{1} << 16;  // their arrays take a few MB at most
  if (columns <= std::max(indices.size(), kFewColumns)) return nullptr;
  std::vector<uint32_t> held = indices;
  held.insert(held.end(), also.begin(), also.end());
  return std::make_shared<const ColumnSlots>(columns, held);
}

// Transposing puts the indices in order.
void SparseRows::sort_rows() {
  const std::shared_ptr<const ColumnSlots> own = slots();
  const size_t width = columns;
  *this = transposed(own.get()).transposed();
  columns = width;
  for (size_t i = 0; own && i < indices.size(); ++i) indices[i] = own->held()[indices[i] - 1];
}

SparseRows SparseRows::transposed(const ColumnSlots* slots) const {
  const auto slot = [=](uint32_t column) { return slots != nullptr ? slots->of(column) : column; };
  SparseRows other;
  other.columns = rows();
  other.starts.resize((slots != nullptr ? slots->held().size() + 1 : columns) + 1);
  other.indices.resize(indices.size());
  other.values.resize(values.size());
  for (const uint32_t column : indices) ++other.starts[slot(column) + 1];
  std::partial_sum(other.starts.begin(), other.starts.end(), other.starts.begin());
  std::vector<size_t> next = other.starts;
  for (size_t row = 0; row < rows(); ++row) {
    for (size_t i = starts[row]; i < starts[row + 1]; ++i) {
      const size_t at = next[slot(indices[i])]++;
      other.indices[at] = static_cast<uint32_t>(row);
      other.values[at] = values[i];
    }
  }
  return other;
}

}  // namespace weald
