// Scores the cuts inside opened buckets. Short ranges of keys, from any candidates, wait here until
// they fill the lanes of a vector, and are then sorted and swept together.
#pragma once

#include <array>

#include "split/sorted_search.h"

WEALD_KERNELS_BEGIN

class RangeBatch {
 public:
  bool full() const { return count_ == kWords; }

  // `items` are positions in the node, at most kSortRows; keys lie within kSortKeys of `first_key`.
  void add(Candidate candidate, uint32_t first_key, const uint32_t* items, const uint32_t* keys,
           size_t size, std::span<const double> before) {
    double* befores = befores_.reserve(before.size() * kWords);
    for (size_t i = 0; i < before.size(); ++i) befores[(i * kWords) + count_] = before[i];
    for (; longest_ < size; ++longest_) scratch_.rows()[longest_] = splat<Words>(kSortPadding);
    uint32_t* words = scratch_.words.data() + count_;
    for (uint32_t i = 0; i < size; ++i) {
      words[i * kWords] = ((keys[i] - first_key) << 8) | i;
      items_[count_][i] = items[i];
    }
    lanes_[count_++] = {candidate, first_key};
  }

  template <template <bool> class Criterion, class Sums>
  void flush(SearchContext& context) {
    if (count_ == 0) return;
    const size_t channels = Sums::kOne ? 1 : context.cells.channels;
    for (size_t lane = 0; lane < kWords; ++lane) {
      items_[lane][kSortPadding & 0xff] = static_cast<uint32_t>(context.cells.size);
      for (size_t i = 0; lane >= count_ && i < kBeforeSums + channels; ++i) {
        befores_[(i * kWords) + lane] = 0;
      }
    }
    sort_lanes(scratch_.rows(), longest_);
    for (size_t first = 0; first < count_; first += kLanes) {
      const LaneBest found = sweep_lanes<Criterion, Sums>(context.cells, channels, first);
      for (uint32_t bits = found.leaders(context.best, kLanes); bits != 0; bits &= bits - 1) {
        const size_t lane = std::countr_zero(bits);
        const Lane& range = lanes_[first + lane];
        const uint32_t key = key_at(scratch_.words.data() + first, found, lane);
        context.best.offer(found.gain[lane], range.candidate, range.first_key + key);
      }
    }
    count_ = longest_ = 0;
  }

 private:
  struct Lane {
    Candidate candidate;
    uint32_t first_key;
  };

  template <template <bool> class Criterion, class Sums>
  LaneBest sweep_lanes(const NodeCells& cells, size_t channels, size_t first) {
    const auto before = [&](size_t i) { return load<Reals>(&befores_[(i * kWords) + first]); };
    const Sums sums(cells);
    const Criterion<Sums::kOne> criterion(cells);
    Edge<Reals, Sums::kOne> edge(scratch_.edges.reserve(channels * 2 * kLanes), channels);
    edge.weight = before(kBeforeWeight);
    for (size_t c = 0; c < channels; ++c) edge.sums[c] = before(kBeforeSums + c);
    const Reals rows = before(kBeforeRows) + 1;
    const Reals directions = lane_directions(
        cells, count_ - first, [&](size_t lane) { return lanes_[first + lane].candidate.feature; });
    const bool limited = cells.limited();
    return sweep(scratch_.words.data() + first, longest_, [&](const uint32_t* row, Reals step) {
      sums.add_rows([&](size_t lane) { return items_[first + lane][position_in(row + lane)]; },
                    edge);
      criterion.score(edge);
      return spoil(edge.gain, limited ? barred(cells, edge, rows + step, directions)
                                      : edge.weight == cells.weight);
    });
  }

  SortScratch scratch_;
  std::array<Lane, kWords> lanes_{};
  std::array<std::array<uint32_t, kMostSorted>, kWords> items_{};
  Buffer<double> befores_;  // kWords of each entry
  size_t count_ = 0;
  size_t longest_ = 0;
};

WEALD_KERNELS_END
