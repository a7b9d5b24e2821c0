// Each row's cell for one round, and what its integers mean.
//
// Every gradient and curvature has its own power-of-two scale, which follows the sum of its
// magnitudes. A scale is kept from round to round while it fits, so that one pass nearly always
// differentiates, rounds and measures.
#pragma once

#include <span>
#include <vector>

#include "boost/base_scores.h"
#include "boost/boost_kernels.h"
#include "boost/crew.h"

namespace weald {

class RowCells {
 public:
  // `start` must outlive the cells.
  RowCells(const Objective& objective, const Observations& data, const BoostOptions& options,
           const Start& start);

  // From `given`, or if that is null, from the loss at `scores`. Returns false if a derivative, or
  // their sum, is not finite.
  bool update(const double* scores, const Derivatives* given, Crew& crew);

  // For each score. The threads do not change the order of the additions.
  std::vector<Moments> moments(std::span<const uint32_t> rows, Crew& crew) const;

  const int64_t* cells() const { return cells_.data(); }  // rows x lanes
  const Units& units() const { return units_; }

 private:
  std::vector<double> fill(const double* scores, const Derivatives* given, Crew& crew);
  // Whether any scale had to change.
  bool fit_scales(std::vector<double> magnitudes);
  void describe_units();
  int bits(size_t term) const;

  const Objective& objective_;
  const Observations& data_;
  const BoostOptions& options_;
  const BoostKernels& kernels_ = boost_kernels();
  const Start& start_;
  Rounding rounding_;
  std::vector<int> exponents_;  // each term's magnitudes add up to less than 2 to this power
  Units units_;
  Buffer<int64_t> cells_;
};

}  // namespace weald
