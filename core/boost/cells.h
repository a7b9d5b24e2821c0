// A cell is a row's integer terms, or their sum over some rows: a gradient for each score, then a
// curvature for each if the loss has them, then the weight. Integer sums are the same in any order,
// on any device, and one child's are exactly its parent's less its sibling's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "boost/objective.h"

namespace weald {

// The magnitudes in a lane add up to less than 2 to this power, so they convert to doubles cheaply.
inline constexpr int kSumBits = 50;

struct CellLayout {
  size_t scores;
  size_t lanes;  // 2, or a multiple of 4
  bool curved;
  // If not 0, the weight is this many low bits of the only curvature's lane.
  int shared_bits;

  size_t weight_lane() const { return shared_bits > 0 ? 1 : scores * (curved ? 2 : 1); }
  // Without curvatures, the weight stands for them.
  size_t curvature_lane(size_t score) const { return curved ? scores + score : weight_lane(); }
  int64_t weight_mask() const { return shared_bits > 0 ? (int64_t{1} << shared_bits) - 1 : -1; }
  int64_t weight(const int64_t* cell) const { return cell[weight_lane()] & weight_mask(); }
  int64_t curvature(const int64_t* cell, size_t score) const {
    return cell[curvature_lane(score)] >> shared_bits;
  }
};

// Those of `count` neighbouring cells that have weight.
inline void list_filled_bins(CellLayout layout, const int64_t* cell, uint32_t count,
                             std::vector<uint32_t>& bins) {
  bins.resize(count);
  uint32_t* __restrict listed = bins.data();
  size_t filled = 0;
  for (uint32_t bin = 0; bin < count; ++bin, cell += layout.lanes) {
    listed[filled] = bin;
    filled += static_cast<size_t>(layout.weight(cell) > 0);
  }
  bins.resize(filled);
}

// What one score's integers mean in this round. Call its gradient G, and D its curvature (under a
// credibility loss, the weight) plus `ridge`.
struct ScoreUnits {
  double ridge;
  double gain;  // a formula in G and D, times this, is a gain over 2^Units::gain_exponent
  double step;  // G / D times this, times 2^step_exponent, is the step to the minimum
  int step_exponent;
  int gradient_exponent;  // G times 2 to this power is the weighted sum of the gradients
  double square;  // credibility: the curvature lane times the weight times this compares with G^2
};

// Sums over some observations, from which follows what chance can do with their gradients.
struct Moments {
  double count = 0;
  double squares = 0;
  double fourth_powers = 0;

  void add(const Moments& other, double sign = 1) {
    count += sign * other.count;
    squares += sign * other.squares;
    fourth_powers += sign * other.fourth_powers;
  }
};

struct Units {
  CellLayout layout;
  GainKind kind;
  std::vector<ScoreUnits> scores;
  int gain_exponent;
  int weight_exponent;
  double least_weight;  // of a child, in the weight lane
  double smoothing;     // category_smoothing, in the weight lane

  bool is_credibility() const {
    return kind == GainKind::kCredibilityVariance || kind == GainKind::kCredibilityStd;
  }
  // D without the ridge.
  double mass(const int64_t* cell, size_t score) const {
    return static_cast<double>(is_credibility() ? layout.weight(cell)
                                                : layout.curvature(cell, score));
  }
};

}  // namespace weald
