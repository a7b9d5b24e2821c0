// Finds the best cut of some columns in a group of nodes: one node, or a level of an oblivious
// tree. Ties go to the first column, then to missing rows on the right, then to the lowest cut.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "boost/boost_kernels.h"
#include "boost/boost_options.h"
#include "boost/level_ranker.h"
#include "boost/router.h"
#include "split/split.h"

namespace weald {

// For each column, the gain of each cut, with missing rows on the right and then on the left.
using CutGains = ByColumn<std::array<std::vector<double>, 2>>;

struct NodeGroup {
  std::span<int64_t* const> histograms;
  const int64_t* whole;              // their sum, with that of any other batches
  std::span<const Moments> moments;  // of the same rows, from RowCells::moments
  size_t rows = SIZE_MAX;            // at most; it affects only speed
  CutGains* carried = nullptr;       // adds up the batches of a level that comes in several
};

struct Cut {
  static constexpr uint32_t kNone = UINT32_MAX;

  double gain = 0;  // over 2^Units::gain_exponent, times any RankedLevels::credit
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
            const Units& units, std::span<double> signals)
      : binned_(binned),
        objective_(objective),
        options_(options),
        units_(units),
        ranker_(binned, units, signals) {}

  LevelRanker& ranker() { return ranker_; }

  // Has no feature unless one gains more than min_gain.
  Cut best(const NodeGroup& group, std::span<const uint32_t> features);
  Division spell_out(const int64_t* whole, std::span<const Moments> moments, const Cut& cut);

 private:
  // The cuts of a column. Cut i sends the first i + 1 of some bins left.
  struct Scan {
    uint32_t feature;
    size_t cuts;
    const uint32_t* order = nullptr;  // of the bins, or null to take them as they lie
    bool missing_left = false;
  };

  const int64_t* cell(const int64_t* histogram, uint32_t feature, size_t bin) const {
    return histogram + ((binned_.columns[feature].first_cell + bin) * units_.layout.lanes);
  }
  bool is_filled(const int64_t* histogram, uint32_t feature, uint32_t bin) const {
    return bin != kNoRank && units_.layout.weight(cell(histogram, feature, bin)) > 0;
  }
  bool is_too_lopsided(const int64_t* whole, uint32_t feature) const;
  void add_gains(const int64_t* histogram, const Scan& scan, double* gains);
  double* score(const NodeGroup& group, const Scan& scan);
  void try_numbers(const NodeGroup& group, const Scan& scan, Cut& best);
  void try_levels(const NodeGroup& group, uint32_t feature, Cut& best);
  Division spell_out_levels(const RankedLevels& ranked, const Cut& cut) const;

  const BinnedRows& binned_;
  const Objective& objective_;
  const BoostOptions& options_;
  const Units& units_;
  const BoostKernels& kernels_ = boost_kernels();
  Buffer<int64_t> sums_;
  Buffer<double> gains_;
  std::vector<int64_t> so_far_;  // the cell left of a block of cuts
  std::vector<uint32_t> filled_;
  LevelRanker ranker_;
};

}  // namespace weald
