// The search of a categorical predictor: a scan of its levels in order, or of all their subsets.
// Here each vector lane takes one cut.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "split/few_levels.h"
#include "split/level_order.h"
#include "split/sorted_search.h"

WEALD_KERNELS_BEGIN

// With several channels no order is sure to hold the best subset, so up to this many levels all
// subsets are tried.
inline constexpr size_t kMostSubsetLevels = 8;

class CategoricalSearch {
 public:
  CategoricalSearch(const Frame& frame, double smoothing)
      : means_(frame, smoothing), order_(frame, means_) {}

  LevelMeans& means() { return means_; }
  // After a categorical candidate has won: the node's levels, of which the first best.cut go left.
  std::span<const uint32_t> levels() const { return levels_; }

  template <template <bool> class Criterion, class Sums>
  void search(SearchContext& context, std::span<const Candidate> candidates) {
    std::array<Candidate, kLanes> few{};
    size_t count = 0;
    for (const Candidate& candidate : candidates) {
      if (Sums::kOne &&
          FewLevelsSearch::serves(context.frame.column(candidate.feature), context.cells)) {
        few[count++] = candidate;
      } else {
        search_one<Criterion, Sums::kOne>(context, candidate);
      }
      if constexpr (Sums::kOne) {
        if (count == kLanes || (count > 0 && &candidate == &candidates.back())) {
          few_levels_.search<Criterion, Sums>(context, {few.data(), std::exchange(count, 0)},
                                              means_, levels_);
        }
      }
    }
  }

 private:
  template <template <bool> class Criterion, bool kOne>
  void search_one(SearchContext& context, Candidate candidate) {
    const NodeCells& cells = context.cells;
    context.job.throw_if_cancelled();
    table_.fill(context.frame, candidate.feature, context.node, cells);
    const bool subsets = !kOne && !cells.one_channel() && table_.size() <= kMostSubsetLevels;
    const std::span<const uint32_t> order =
        subsets ? order_.by_level(table_) : order_.by_mean(candidate.feature, table_, cells);
    const size_t cuts = (subsets ? size_t{1} << (order.size() - 1) : order.size()) - 1;
    const size_t channels = kOne ? 1 : cells.channels;
    const size_t stride = cuts + kLanes;
    double* lefts = lefts_.reserve((kBeforeSums + channels) * stride);
    for (size_t field = cells.least_rows > 1 ? kBeforeRows : kBeforeWeight;
         field < kBeforeSums + channels; ++field) {
      const double* own =
          table_.field(kOne && field == kBeforeSums ? kBeforeSums + cells.channels - 1 : field);
      accumulate(own, order, subsets, cuts, lefts + (field * stride));
    }

    const Criterion<kOne> criterion(cells);
    Edge<Reals, kOne> edge(kOne ? nullptr : edges_.reserve(channels * 2 * kLanes), channels);
    LaneBest found;
    Reals cut = lane_numbers<Reals>();
    for (size_t i = 0; i < cuts; i += kLanes, cut += kLanes) {
      edge.weight = load<Reals>(lefts + (kBeforeWeight * stride) + i);
      for (size_t c = 0; c < channels; ++c)
        edge.sums[c] = load<Reals>(lefts + ((kBeforeSums + c) * stride) + i);
      criterion.score(edge);
      const Reals rows = cells.least_rows > 1 ? load<Reals>(lefts + i) : splat<Reals>(1.0);
      found.consider(spoil(edge.gain, size_margin(cells, edge.weight, rows) < 0), cut);
    }
    const double gain = largest(found.gain);
    if (gain == kNoGain || !context.best.offer(gain, candidate, 0)) return;
    const auto step = static_cast<size_t>(smallest(found.gain == gain ? found.step : cut)) + 1;
    context.best.cut = keep_levels(order, subsets, step);
  }

  // Subsets come in Gray code order, so that each step moves one level.
  static size_t subset_at(size_t step) { return step ^ (step >> 1); }

  // One field of the left child at each cut, and then a vector of zeros.
  WEALD_INLINE static void accumulate(const double* own, std::span<const uint32_t> order,
                                      bool subsets, size_t cuts, double* __restrict left) {
    double sum = 0;
    for (size_t step = 1; subsets && step <= cuts; ++step) {
      const int place = std::countr_zero(step);
      left[step - 1] = sum +=
          ((subset_at(step) >> place) & 1) != 0 ? own[order[place]] : -own[order[place]];
    }
    for (size_t i = 0; !subsets && i < cuts; ++i) left[i] = sum += own[order[i]];
    store(left + cuts, Reals{});
  }

  // Returns how many go left.
  uint32_t keep_levels(std::span<const uint32_t> order, bool subsets, size_t step) {
    levels_.resize(order.size());
    uint32_t* levels = levels_.data();
    for (size_t i = 0; i < order.size(); ++i) levels[i] = table_.levels()[order[i]];
    if (!subsets) return static_cast<uint32_t>(step);
    uint32_t left = 0;
    for (size_t bits = subset_at(step); bits != 0; bits &= bits - 1)
      std::swap(levels[left++], levels[std::countr_zero(bits)]);
    return left;
  }

  LevelMeans means_;
  FewLevelsSearch few_levels_;
  LevelTable table_;
  LevelOrder order_;
  Buffer<double> lefts_;
  Buffer<double> edges_;
  std::vector<uint32_t> levels_;
};

WEALD_KERNELS_END
