// Finds the best cut of some columns in a group of nodes: one node, or a level of an oblivious
// tree. Ties go to the first column, then to missing rows on the right, then to the lowest cut.
#pragma once

#include <span>
#include <vector>

#include "boost/boost_kernels.h"
#include "boost/boost_options.h"
#include "boost/router.h"
#include "split/split.h"

namespace weald {

struct NodeGroup {
  std::span<int64_t* const> histograms;
  const int64_t* whole;  // their sum
};

struct Cut {
  static constexpr uint32_t kNone = UINT32_MAX;

  double gain = 0;  // over 2^Units::gain_exponent
  uint32_t feature = kNone;
  uint32_t position = 0;  // of the last bin on the left, among the bins in order
  bool missing_left = false;
};

// A cut, spelt out.
struct Division {
  RankSplit rule;
  std::vector<uint32_t> levels;  // those that go left, then those that go right
  Router router;
};

// Holds scratch space, so each thread needs its own.
class CutFinder {
 public:
  CutFinder(const BinnedRows& binned, const Objective& objective, const BoostOptions& options,
            const Units& units)
      : binned_(binned), objective_(objective), options_(options), units_(units) {}

  // Has no feature unless one gains more than min_gain.
  Cut best(const NodeGroup& group, std::span<const uint32_t> features);
  Division spell_out(const int64_t* whole, const Cut& cut);

 private:
  const int64_t* cell(const int64_t* histogram, uint32_t feature, size_t bin) const {
    return histogram + ((binned_.columns[feature].first_cell + bin) * units_.layout.lanes);
  }
  bool is_filled(const int64_t* histogram, uint32_t feature, uint32_t bin) const {
    return bin != kNoRank && units_.layout.weight(cell(histogram, feature, bin)) > 0;
  }
  bool is_too_lopsided(const int64_t* whole, uint32_t feature) const;
  void try_cuts(const NodeGroup& group, uint32_t feature, size_t cuts, bool missing_left,
                Cut& best);
  double between_levels(const int64_t* whole, uint32_t feature, size_t score) const;
  void order_levels(const int64_t* whole, uint32_t feature);

  const BinnedRows& binned_;
  const Objective& objective_;
  const BoostOptions& options_;
  const Units& units_;
  const BoostKernels& kernels_ = boost_kernels();
  Buffer<int64_t> sums_;
  Buffer<double> gains_;
  std::vector<uint32_t> order_;  // a categorical column's filled bins
  bool levels_differ_ = false;   // by clearly more than chance
  std::vector<std::pair<double, uint32_t>> keyed_;
};

}  // namespace weald
