#include "grow/node_values.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "support/fixed_point.h"

namespace weald {

double RowSet::add_weights() const {
  if (store.weights == nullptr)
    return static_cast<double>(std::accumulate(counts, counts + rows.size(), int64_t{0}));
  double heaviest = 0;
  for (const uint32_t row : rows) heaviest = std::max(heaviest, store.weights[row]);
  WideSum sum(heaviest);
  for (size_t i = 0; i < rows.size(); ++i) sum.add(store.weights[rows[i]], counts[i]);
  return sum.total();
}

double RowSet::find_mean(size_t output) const {
  const double* y = responses(output);
  double low = y[rows[0]];
  double high = low;
  for (const uint32_t row : rows) {
    low = std::min(low, y[row]);
    high = std::max(high, y[row]);
  }
  if (low == high) return low;
  const double all = weight();
  WideSum sum(std::max(-low, high));
  if (store.weights == nullptr) {
    for (size_t i = 0; i < rows.size(); ++i) sum.add(y[rows[i]], counts[i]);
    return sum.divided_by(static_cast<int64_t>(all));
  }
  for (size_t i = 0; i < rows.size(); ++i) sum.add(y[rows[i]] * std::min(1.0, weight_at(i) / all));
  return std::clamp(sum.total(), low, high);
}

double RowSet::median(size_t output) const {
  if (rows.size() == 1) return mean(output);
  std::vector<std::pair<double, double>> sorted(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) sorted[i] = {responses(output)[rows[i]], weight_at(i)};
  std::ranges::sort(sorted);
  const double half = weight() / 2;
  const double rounding = half * 0x1p-50;
  WideSum below(half * 2);
  for (size_t i = 0; i + 1 < sorted.size(); ++i) {
    below.add(sorted[i].second);
    if (below.total() > half + rounding) return sorted[i].first;
    if (below.total() >= half - rounding)
      return std::midpoint(sorted[i].first, sorted[i + 1].first);
  }
  return sorted.back().first;
}

double RowSet::second_class_share() const {
  const size_t first =
      std::ranges::partition_point(rows, [&](uint32_t row) { return store.classes[row] == 0; }) -
      rows.begin();
  return RowSet(rows.subspan(first), counts + first, store).weight() / weight();
}

}  // namespace weald
