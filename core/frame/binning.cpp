#include "frame/binning.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "support/random.h"

namespace weald {
namespace {

// The most weight that one value counts for: the share of two bins, which is just enough to part it
// from both neighbours. More would inflate the share of the bins that come before it.
uint64_t weight_cap(std::span<const Mass> masses, size_t bins) {
  uint64_t rest = 0;
  uint64_t cap = 0;
  for (const Mass& mass : masses) {
    rest += mass.weight;
    cap = std::max(cap, mass.weight);
  }
  if (cap * bins <= 2 * rest) return cap;
  std::vector<uint64_t> heaviest(std::min(masses.size(), (bins - 1) / 2));
  std::ranges::partial_sort_copy(masses | std::views::transform(&Mass::weight), heaviest,
                                 std::greater());
  for (const uint64_t weight : heaviest) {
    if (weight * bins <= 2 * rest || weight == rest) break;
    rest -= weight;
    bins -= 2;
    cap = (2 * rest / bins) + 1;
  }
  return cap;
}

}  // namespace

Binning::Binning(size_t bins, std::span<const uint32_t> copies, uint64_t seed) : most_bins(bins) {
  constexpr uint64_t kSampleRows = 200'000;
  const RandomKey key = RandomKey::of_tree(seed, 0).derive(Purpose::kBinSample);
  for (size_t row = 0; row < copies.size(); ++row) {
    const bool sampled = key.below(copies.size(), row) < kSampleRows;
    total += masses.emplace_back(
        Mass{.rows = copies[row] > 0 ? 1U : 0U, .weight = sampled ? copies[row] : 0});
  }
}

// Each bin takes its share of the weight that is left.
Bins::Bins(std::span<const Mass> masses, size_t most_bins) {
  const uint64_t cap = weight_cap(masses, most_bins);
  uint64_t weight_left = 0;
  size_t ranks_left = 0;
  for (const Mass& mass : masses) {
    weight_left += std::min(mass.weight, cap);
    ranks_left += static_cast<size_t>(mass.rows > 0);
  }
  uint64_t weight = 0;  // of the open bin
  for (uint32_t rank = 0; rank < masses.size(); ++rank) {
    const Mass mass{.rows = masses[rank].rows, .weight = std::min(masses[rank].weight, cap)};
    if (mass.rows > 0) {
      const size_t spare_bins = most_bins - lowest.size();
      const bool full = weight > 0 && ((2 * weight) + mass.weight) * (spare_bins + 1) >
                                          2 * (weight + weight_left);
      if (lowest.empty() || (spare_bins > 0 && (full || ranks_left <= spare_bins))) {
        lowest.push_back(rank);
        highest.push_back(rank);
        weight = 0;
      }
      highest.back() = rank;
      weight += mass.weight;
      weight_left -= mass.weight;
      --ranks_left;
    }
    bin_of.push_back(lowest.empty() ? 0 : static_cast<uint32_t>(lowest.size() - 1));
  }
}

}  // namespace weald
