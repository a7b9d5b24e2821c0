// What the searches hand to a criterion, and the best cut so far.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "sampling/candidates.h"
#include "split/gain.h"
#include "split/node_cells.h"
#include "support/vector.h"

namespace weald {

inline constexpr double kNoGain = -std::numeric_limits<double>::infinity();

// A candidate's keys are its ranks, except that, if missing rows go left, they have key 0 and the
// others move up by a bucket. Rows with keys up to `cut` go left.
struct BestCut {
  double gain = kNoGain;
  Candidate candidate{};
  uint32_t cut = 0;
  double drawn = RankSplit().drawn;

  // Ties go to the candidate drawn first, then to the lowest cut.
  bool offer(double new_gain, Candidate new_candidate, uint32_t new_cut) {
    const bool earlier = new_candidate.order < candidate.order ||
                         (new_candidate.order == candidate.order && new_cut < cut);
    if (new_gain < gain || (new_gain == gain && !earlier)) return false;
    *this = {.gain = new_gain, .candidate = new_candidate, .cut = new_cut};
    return true;
  }
};

// What a criterion has unless it says otherwise. docs/criteria.md explains each.
struct CriterionDefaults {
  static constexpr std::array<const char*, 0> kRegressionNames = {};
  static constexpr std::array<const char*, 0> kClassificationNames = {};
  static constexpr int kResponsePower = 0;
  static constexpr bool kTwoClassesAreOneChannel = false;
  static constexpr bool kConvex = false;
  static constexpr bool kMedianLeaves = false;
  static constexpr bool kNeedsCounts = false;

  static void prepare(NodeRows /*node*/, NodeCells& /*cells*/) {}
  static double no_split() { return 0; }
};

// A criterion that sums cannot serve has a Sweep, which takes rows one by one and gives this.
template <template <bool> class Criterion>
concept ScoresRows = requires { typename Criterion<false>::Sweep; };
struct SweepScore {
  double gain;
  double own;  // the values of the swept child and of the other
  double other;
};

}  // namespace weald

WEALD_KERNELS_BEGIN

// A value for each channel: in a register if there is one channel, or else in borrowed memory.
template <class V, bool kOne>
struct PerChannel {
  V* values;

  WEALD_INLINE explicit PerChannel(double* memory) : values(reinterpret_cast<V*>(memory)) {}
  WEALD_INLINE V& operator[](size_t channel) const { return values[channel]; }
};
template <class V>
struct PerChannel<V, true> {
  V value{};

  WEALD_INLINE explicit PerChannel(double* /*memory*/) {}
  WEALD_INLINE V& operator[](size_t /*channel*/) { return value; }
  WEALD_INLINE const V& operator[](size_t /*channel*/) const { return value; }
};

// The left child of a cut. V is double, or Reals for one cut in each lane.
template <class V, bool kOne>
struct Edge {
  static constexpr size_t kDoubles = 2 * kLanes;  // of memory, for each channel

  V weight{};
  V gain{};
  PerChannel<V, kOne> sums;
  PerChannel<V, kOne> terms;  // whatever the criterion wants to keep for its bound

  // An empty child.
  WEALD_INLINE Edge(double* memory, size_t channels)
      : sums(memory), terms(memory + (channels * kLanes)) {
    for (size_t channel = 0; channel < channels; ++channel) sums[channel] = V{};
  }
};

// The sums of a whole node, as the criteria read them.
template <bool kOne>
class NodeTotals {
 public:
  WEALD_INLINE explicit NodeTotals(const NodeCells& cells)
      : weight(cells.weight),
        channels_(cells.channels),
        totals_(cells.totals.data()),
        last_(totals_[channels_ - 1]) {}

  WEALD_INLINE size_t channels() const { return kOne ? 1 : channels_; }
  WEALD_INLINE double operator[](size_t channel) const { return kOne ? last_ : totals_[channel]; }

  double weight;

 private:
  size_t channels_;
  const double* totals_;
  double last_;
};

// The lanes whose cut breaks a limit or a constraint.
template <bool kOne>
WEALD_INLINE Longs barred(const NodeCells& cells, const Edge<Reals, kOne>& edge, Reals rows,
                          Reals direction) {
  const Longs small = size_margin(cells, edge.weight, rows) < 0;
  if (cells.directions == nullptr) return small;
  const Reals sum = edge.sums[cells.channels - 1];
  const Reals right = (cells.totals[cells.channels - 1] - sum) / (cells.weight - edge.weight);
  return small | ((direction != 0) &
                  (monotone_margin(cells.scaled_bounds, sum / edge.weight, right, direction) < 0));
}

// Each lane's direction. `feature` is asked about the first `lanes` only.
template <class Feature>
WEALD_INLINE Reals lane_directions(const NodeCells& cells, size_t lanes, const Feature& feature) {
  if (cells.directions == nullptr) return Reals{};
  return gather<Reals>(
      [&](size_t lane) { return lane < lanes ? cells.direction(feature(lane)) : 0.0; });
}

// The best gain in each lane, and the first step that reached it.
struct LaneBest {
  Reals gain;
  Reals step;

  WEALD_INLINE LaneBest() : gain(splat<Reals>(kNoGain)), step() {}

  // Steps must ascend. A NaN never wins.
  WEALD_INLINE void consider(Reals new_gain, Reals new_step) {
    step = larger(keep(new_step, new_gain > gain), step);
    gain = larger(new_gain, gain);
  }
  // A bit for each of the first `lanes` lanes that might replace `best`.
  WEALD_INLINE uint32_t leaders(const BestCut& best, size_t lanes) const {
    const double top =
        larger(largest(gain), larger(best.gain, std::numeric_limits<double>::lowest()));
    return mask_bits(gain == top) & ((1U << lanes) - 1);
  }
};

WEALD_KERNELS_END
