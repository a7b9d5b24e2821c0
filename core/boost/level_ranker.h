// Puts a categorical column's levels in the order along which a node may cut them, and judges how
// much of a cut's gain is more than chance.
//
// The best subset of k levels that mean nothing gains about 0.64 k times the gradients' variance,
// which beats most real splits. So a node may halve many levels only if they differ there by more
// than chance explains. It may take a few from either end of the order if they ever did so at a
// root, which is how rare levels of a column with signal are learned.
#pragma once

#include <span>
#include <vector>

#include "boost/binned_rows.h"
#include "boost/cells.h"
#include "support/key_sorter.h"

namespace weald {

// Twelve did worse on real tables.
inline constexpr size_t kEndLevels = 4;

struct RankedLevels {
  std::vector<uint32_t> bins;
  double credit = 1;      // the share of a cut's gain that counts
  double end_credit = 0;  // or this, for a cut that takes kEndLevels from either end
  // Cuts after these positions would part the lone levels from the heavier side.
  size_t first_barred = 0;
  size_t end_barred = 0;
};

// Holds scratch space, so each thread needs its own.
class LevelRanker {
 public:
  // `signals` is shared by the threads. For each column it holds the greatest share of the variance
  // between its levels that chance did not explain at a root.
  LevelRanker(const BinnedRows& binned, const Units& units, std::span<double> signals)
      : binned_(binned), units_(units), signals_(signals) {}

  // Updates the column's signal.
  void weigh_evidence(uint32_t feature, const int64_t* root, std::span<const Moments> moments);
  // `moments` is from RowCells::moments, if the column has many levels. The missing value is
  // one more level. The result lasts until the next call, and has no bins if it has no credit.
  const RankedLevels& rank(uint32_t feature, const int64_t* histogram,
                           std::span<const Moments> moments);

 private:
  // The variance between the levels for one score, and the most that chance is likely to give.
  struct Dispersion {
    double observed;
    double by_chance;
  };

  const int64_t* cell(uint32_t bin) const { return bins_ + (bin * units_.layout.lanes); }
  double prior_share() const;
  void list_levels(uint32_t feature, const int64_t* histogram);
  Dispersion disperse(size_t score, const Moments& moments) const;
  size_t choose_score(std::span<const Moments> moments);
  void sort_by_step(size_t score);
  void insert_lone_levels();

  const BinnedRows& binned_;
  const Units& units_;
  std::span<double> signals_;
  const int64_t* total_ = nullptr;
  const int64_t* bins_ = nullptr;
  RankedLevels ranked_;
  std::vector<uint32_t> lone_;
  std::vector<int64_t> keys_;
  std::vector<uint32_t> places_;
  KeySorter sorter_;
};

}  // namespace weald
