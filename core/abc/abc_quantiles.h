// The quantiles of some simulations' out-of-bag posteriors, from trees that are met in order and
// then dropped.
//
// A slot, which stands for one such simulation, lists its neighbours. Large leaves, as duplicated
// statistics give, would make each list as long as the table. So a long list becomes a histogram
// over the ranks of the values, and a second pass over the trees opens the bins that hold the
// quantiles.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "abc/abc_errors.h"

namespace weald::abc {

// The leaves of one tree that some slots reached.
struct ReachedLeaves {
  LeafMembers members;
  std::vector<std::pair<uint32_t, uint32_t>> slots;  // each with its leaf, by which they are sorted
};

class OutOfBagQuantiles {
 public:
  // The simulated values must outlive it.
  OutOfBagQuantiles(size_t slots, const Vector& values)
      : values_(values), lists_(slots, values.size()), histograms_(slots) {}

  void add(const ReachedLeaves& reached);
  // Returns whether each tree must now be given to add_again.
  bool begin_second_pass();
  void add_again(const ReachedLeaves& reached);
  // For each of kErrorLevels, by simulation. `rows` has each slot's.
  std::array<Vector, kErrorLevels.size()> finish(std::span<const uint32_t> rows, Job& job);

 private:
  struct OpenBin {
    size_t first_rank = 0;
    double needed = 0;  // of its weight, to reach the level
    Vector weights;     // by rank
  };
  struct Histogram {
    Vector weights;  // none while the slot has a list
    std::array<OpenBin, kErrorLevels.size()> open;
  };

  void rank_values();
  // Calls use(histogram, shares) for the slots that have one. `shares` has the weights of the
  // slot's leaf, in bins of `width` ranks.
  template <class Use>
  void for_each_histogram(const ReachedLeaves& reached, size_t width, const Use& use);

  const Vector& values_;
  Neighbourhoods lists_;
  std::vector<Histogram> histograms_;
  // These are empty until a list is too long.
  std::vector<uint32_t> by_rank_;
  std::vector<uint32_t> ranks_;
  size_t bin_width_ = 0;
  Vector shares_;  // zero between uses
};

}  // namespace weald::abc
