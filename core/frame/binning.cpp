#include "frame/binning.h"

#include "support/random.h"

namespace weald {

Binning::Binning(size_t bins, std::span<const uint32_t> copies, uint64_t seed) : most_bins(bins) {
  constexpr uint64_t kSampleRows = 200'000;
  const RandomKey key = RandomKey::of_tree(seed, 0).derive(Purpose::kBinSample);
  for (size_t row = 0; row < copies.size(); ++row) {
    const bool sampled = key.below(copies.size(), row) < kSampleRows;
    total += masses.emplace_back(
        Mass{.rows = copies[row] > 0 ? 1U : 0U, .weight = sampled ? copies[row] : 0});
  }
}

// Each bin takes its share of the weight that is left, so a very common value costs only one bin.
Bins::Bins(std::span<const Mass> masses, size_t most_bins) {
  uint64_t weight_left = 0;
  size_t ranks_left = 0;
  for (const Mass& mass : masses) {
    weight_left += mass.weight;
    ranks_left += static_cast<size_t>(mass.rows > 0);
  }
  uint64_t weight = 0;  // of the open bin
  for (uint32_t rank = 0; rank < masses.size(); ++rank) {
    const Mass& mass = masses[rank];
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
