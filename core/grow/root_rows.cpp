#include "grow/root_rows.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace weald {
namespace {

std::vector<uint32_t> order_by_class(const Target& target) {
  std::vector<uint32_t> order(target.rows);
  std::iota(order.begin(), order.end(), 0);
  if (!target.outputs.classifies()) return order;
  const std::span classes(target.classes(0), target.rows);
  std::vector<uint32_t> next(target.outputs.classes[0].size());
  for (const uint32_t column : classes) ++next[column];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  for (uint32_t row = 0; row < classes.size(); ++row) order[next[classes[row]]++] = row;
  return order;
}

}  // namespace

RootRows::RootRows(const Target& target)
    : whole_{.by_row = nullptr,
             .responses = target.values.empty() ? nullptr : target.values.data(),
             .classes = target.columns.empty() ? nullptr : target.columns.data(),
             .stride = target.rows,
             .weights = nullptr,
             .originals = nullptr},
      row_order_(order_by_class(target)),
      rows_(target.rows + kRowPadding),
      counts_(target.rows + kRowPadding) {}

NodeRows RootRows::list(const std::vector<uint32_t>& counts, const double* weights) {
  whole_.weights = weights;
  NodeRows root{.rows = rows_.data(), .counts = counts_.data(), .size = 0, .store = &whole_};
  for (const uint32_t row : row_order_) {
    const uint32_t count = root.counts[root.size] = counts[row];
    root.rows[root.size] = row;
    root.size += static_cast<size_t>(count > 0);
  }
  if (root.size == 0) refuse("a tree drew only rows of weight zero");
  std::fill_n(root.rows + root.size, kRowPadding, 0);
  std::fill_n(root.counts + root.size, kRowPadding, 0);
  return root;
}

}  // namespace weald
