#include "boost/node_histograms.h"

#include <algorithm>
#include <utility>

namespace weald {
namespace {

constexpr size_t kBatchBytes = size_t{64} << 20;
constexpr size_t kKeptBytes = size_t{256} << 20;  // or as much as the rows take, if that is more

void restore_omitted_bin(const BinnedColumn& column, size_t lanes, int64_t* histogram) {
  int64_t* bins = histogram + (column.first_cell * lanes);
  int64_t* omitted = bins + (column.omitted * lanes);
  std::copy_n(histogram, lanes, omitted);
  for (uint32_t bin = 0; bin < column.bins; ++bin) {
    if (bin != column.omitted) subtract_cells(omitted, bins + (bin * lanes), lanes);
  }
}

}  // namespace

NodeHistograms::NodeHistograms(const BinnedRows& binned, size_t lanes, HistogramBuilder& builder,
                               size_t threads)
    : binned_(binned), lanes_(lanes), builder_(builder), spare_(threads) {
  const size_t cell_bytes = lanes * sizeof(int64_t);
  const size_t columns = binned.frame.is_sparse() ? 0 : binned.varying.size();
  const size_t row_bytes = (binned.frame.rows() * (cell_bytes + columns)) +
                           (binned.list_cells.size() * sizeof(uint32_t));
  batch_size_ = std::max<size_t>(1, kBatchBytes / (binned.cells * cell_bytes));
  most_kept_ = std::max<size_t>(1, std::max(kKeptBytes, row_bytes) / (binned.cells * cell_bytes));
}

void NodeHistograms::start_tree(std::span<const uint32_t> columns) {
  lent_ = 0;
  for (std::vector<int64_t*>& own : spare_) own.clear();
  columns_ = columns;
  unlisted_.clear();
  bins_ = 0;
  for (const uint32_t feature : columns) {
    if (!binned_.columns[feature].listed) unlisted_.push_back(feature);
    bins_ += binned_.columns[feature].bins;
  }
  builder_.start_tree(unlisted_);
}

int64_t* NodeHistograms::take(size_t thread) {
  std::vector<int64_t*>& own = spare_[thread];
  if (own.empty()) {
    const std::scoped_lock lock(mutex_);
    if (lent_ == all_.size()) all_.emplace_back(binned_.cells * lanes_);
    return all_[lent_++].data();
  }
  int64_t* histogram = own.back();
  own.pop_back();
  return histogram;
}

void NodeHistograms::give_back(size_t thread, int64_t*& histogram) {
  if (histogram != nullptr) spare_[thread].push_back(std::exchange(histogram, nullptr));
}

void NodeHistograms::fill(std::span<const Wanted> wanted, Crew& crew) {
  if (wanted.empty()) return;
  std::vector<HistogramRequest> requests;
  requests.reserve(wanted.size());
  for (const Wanted& one : wanted) requests.push_back({.rows = one.rows, .histogram = one.summed});
  builder_.build(requests, crew);
  const size_t steps = wanted.size() * bins_ * lanes_ / 2;
  const size_t slices = (crew.parts(steps) + wanted.size() - 1) / wanted.size();
  crew.run(wanted.size() * slices, steps, [&](size_t task, size_t /*member*/) {
    const auto [rows, summed, parent] = wanted[task / slices];
    if (parent != nullptr && task % slices == 0) subtract_cells(parent, summed, lanes_);
    const Portion own(columns_.size(), task % slices, slices);
    for (const uint32_t feature : columns_.subspan(own.first, own.size())) {
      const BinnedColumn& column = binned_.columns[feature];
      if (column.omitted != kNoRank) restore_omitted_bin(column, lanes_, summed);
      const size_t first = column.first_cell * lanes_;
      if (parent != nullptr) subtract_cells(parent + first, summed + first, column.bins * lanes_);
    }
  });
}

}  // namespace weald
