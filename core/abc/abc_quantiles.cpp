#include "abc/abc_quantiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "forest/mixture.h"
#include "forest/quantiles.h"

namespace weald::abc {
namespace {

// The default 500 lists then take about 30 MB. With the default leaves, a tree adds about one
// entry.
constexpr size_t kLongestList = 4096;

// The first weighed bin at which the running sum reaches `needed`, or else the last weighed one;
// and how much is still needed on entering it.
std::pair<size_t, double> find_bin(const Vector& weights, double needed) {
  std::pair<size_t, double> found;
  for (size_t bin = 0; bin < weights.size() && needed > 0; ++bin) {
    if (weights[bin] > 0) found = {bin, needed};
    needed -= weights[bin];
  }
  return found;
}

}  // namespace

void OutOfBagQuantiles::rank_values() {
  by_rank_.resize(values_.size());
  std::iota(by_rank_.begin(), by_rank_.end(), 0);
  std::ranges::sort(by_rank_, {}, [&](uint32_t row) { return std::pair(values_[row], row); });
  ranks_.resize(values_.size());
  for (uint32_t rank = 0; rank < ranks_.size(); ++rank) ranks_[by_rank_[rank]] = rank;
  bin_width_ = 1 + static_cast<size_t>(std::sqrt(static_cast<double>(values_.size())));
  shares_.resize(bin_width_ * bin_width_);
}

template <class Use>
void OutOfBagQuantiles::for_each_histogram(const ReachedLeaves& reached, size_t width,
                                           const Use& use) {
  const LeafMembers& members = reached.members;
  size_t start = 0;  // of the members that are now in shares_
  size_t end = 0;
  const auto share_of = [&](size_t i) -> double& {
    return shares_[ranks_[members.rows[i]] / width];
  };
  for (const auto& [slot, leaf] : reached.slots) {
    if (histograms_[slot].weights.empty()) continue;
    if (end != members.starts[leaf + 1]) {
      for (size_t i = start; i < end; ++i) share_of(i) = 0;
      start = members.starts[leaf];
      end = members.starts[leaf + 1];
      double total = 0;
      for (size_t i = start; i < end; ++i) total += members.weight(i);
      for (size_t i = start; i < end; ++i) share_of(i) += members.weight(i) / total;
    }
    use(histograms_[slot], shares_.data());
  }
  for (size_t i = start; i < end; ++i) share_of(i) = 0;
}

void OutOfBagQuantiles::add(const ReachedLeaves& reached) {
  const std::vector<uint32_t>& starts = reached.members.starts;
  for (const auto& [slot, leaf] : reached.slots) {
    Vector& weights = histograms_[slot].weights;
    if (!weights.empty()) continue;
    if (std::min(values_.size(), lists_.size(slot) + starts[leaf + 1] - starts[leaf]) <=
        kLongestList) {
      lists_.add(slot, reached.members, leaf);
      continue;
    }
    if (ranks_.empty()) rank_values();
    weights.resize(bin_width_);
    for (const auto [row, weight] : lists_.take(slot)) weights[ranks_[row] / bin_width_] += weight;
  }
  for_each_histogram(reached, bin_width_, [](Histogram& histogram, const double* shares) {
    add_multiple(histogram.weights, 1, shares);
  });
}

bool OutOfBagQuantiles::begin_second_pass() {
  for (auto& [weights, open] : histograms_) {
    const double trees = std::round(std::accumulate(weights.begin(), weights.end(), 0.0));
    for (size_t i = 0; i < open.size() && !weights.empty(); ++i) {
      const auto [bin, needed] = find_bin(weights, (kErrorLevels[i] - kLevelRounding) * trees);
      open[i] = {.first_rank = bin * bin_width_, .needed = needed, .weights = Vector(bin_width_)};
    }
  }
  return !ranks_.empty();
}

void OutOfBagQuantiles::add_again(const ReachedLeaves& reached) {
  for_each_histogram(reached, 1, [](Histogram& histogram, const double* shares) {
    for (OpenBin& bin : histogram.open) add_multiple(bin.weights, 1, shares + bin.first_rank);
  });
}

std::array<Vector, kErrorLevels.size()> OutOfBagQuantiles::finish(std::span<const uint32_t> rows,
                                                                  Job& job) {
  std::array<Vector, kErrorLevels.size()> quantiles;
  quantiles.fill(Vector(values_.size(), kNan));
  const std::vector<std::vector<Neighbour>> lists = lists_.finish(job);
  job.parallel_for(rows.size(), rows.size() * 1000, [&](size_t slot, size_t /*worker*/) {
    std::array<double, kErrorLevels.size()> found{};
    found.fill(kNan);
    if (!lists[slot].empty())
      weighted_quantiles(lists[slot], values_.data(), kErrorLevels, found.data());
    for (size_t i = 0; i < found.size(); ++i) {
      const OpenBin& bin = histograms_[slot].open[i];
      if (!bin.weights.empty())
        found[i] = values_[by_rank_[bin.first_rank + find_bin(bin.weights, bin.needed).first]];
      quantiles[i][rows[slot]] = found[i];
    }
  });
  return quantiles;
}

}  // namespace weald::abc
