// Tells the signal in a predictor with many levels from chance, on the CPU and on the GPU.
//
// The best subset of k levels of pure noise gains about 0.64 k times the variance, and so beats
// nearly every cut of a number. The levels are ordered by estimates of their means. The *signal* is
// the covariance of those estimates with the node's responses, in units of what one free mean adds
// to it by chance. Each estimate leans on the rows that it is then scored on, so chance alone gives
// a signal equal to the estimates' degrees of freedom, the *freedom*. Without smoothing, the two
// are the sum of squares between levels and the k - 1 of an analysis of variance.
//
// A split keeps the share of its gain that chance does not explain. If there is none, the node
// declines the predictor, which then counts as constant there.
//
// Every sum is of integers, so the order of rows and levels does not matter. V is double, or a
// vector. The constants were chosen with benchmarks/accuracy.py.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "split/split.h"
#include "support/scalar.h"

WEALD_KERNELS_BEGIN

// The terms that each row adds to a node's Noise. The sums stay below 2^62.
class NoiseTerms {
 public:
  // No row's sum exceeds its weight times `top`.
  WEALD_INLINE NoiseTerms(double weight, double top, size_t outputs)
      : weight_(weight),
        per_weight_(power_of_two(62 - (2 * exponent_above(weight)))),
        per_error_(power_of_two(62 - exponent_above(weight * static_cast<double>(outputs)) -
                                (2 * exponent_above(top)))) {}

  WEALD_INLINE int64_t squared_weight(double weight) const {
    return static_cast<int64_t>(weight * weight * per_weight_);
  }
  // `mean` is the node's total over its weight.
  WEALD_INLINE int64_t squared_error(double weight, double sum, double mean) const {
    const double error = sum - (weight * mean);
    return static_cast<int64_t>(error * error * per_error_ / weight);
  }

  // The sum of squares about the mean: from the rows' terms, or that of one class's indicator.
  WEALD_INLINE double of_responses(int64_t squared_errors) const {
    return static_cast<double>(squared_errors) / per_error_;
  }
  WEALD_INLINE double of_class(double total) const { return total * (1 - (total / weight_)); }

  WEALD_INLINE Noise noise(int64_t squared_weights, double squares) const {
    const double row_weight = static_cast<double>(squared_weights) / per_weight_ / weight_;
    return {.row_weight = row_weight, .variance = row_weight * squares / (weight_ - row_weight)};
  }

 private:
  double weight_;
  double per_weight_;
  double per_error_;
};

// How far a level's sum in one channel lies from its share of the node's total.
template <class V>
WEALD_INLINE V deviation(V weight, V sum, double node_total, double node_weight) {
  return sum - (weight * (node_total * (1 / node_weight)));
}

// A level's prior in a node that holds two classes of many, from its priors for those two.
WEALD_INLINE double contrast(double second, double first) { return (second - first) * 0.5; }

// What a tree's root makes of a predictor. Both are weights on the root's scale, and both are zero
// unless the levels differ there by more than chance: the predictor is then *trusted*.
struct LevelTrust {
  double pooling = 0;    // shrinks a level's mean in the root toward the root's own
  double smoothing = 0;  // shrinks its mean in a node toward that

  WEALD_INLINE bool trusted() const { return smoothing > 0; }
  // For a level of this weight in the root. Its deviation there, times this, is its prior.
  WEALD_INLINE double shrinkage(double weight) const { return 1 / (weight + pooling); }
};

// The test of one predictor in one node. `Cells` has NodeCells' names.
class ChanceTest {
 public:
  template <class Cells>
  WEALD_INLINE ChanceTest(const Cells& node, const Cells& root, LevelTrust trust)
      : noise_(node.noise),
        weight_(node.weight),
        trusted_(trust.trusted()),
        unit_(power_of_two(smaller(16, 60 - (2 * exponent_above(static_cast<double>(node.size)))))),
        most_(4 * static_cast<double>(node.size) * unit_),
        to_root_(trusted_ ? scaled(1, root.response_exponent - node.response_exponent) : 1),
        per_product_(unit_ / (noise_.variance * to_root_)),
        root_smoothing_(trust.smoothing),
        smoothing_(scaled(trust.smoothing, node.weight_exponent - root.weight_exponent)) {}

  // A level's estimate is its mean less the node's, shrunk toward its prior, on the root's scale.
  template <class V>
  WEALD_INLINE V damping(V weight) const {
    return 1 / (weight + smoothing_);
  }
  template <class V>
  WEALD_INLINE V estimate(V own_deviation, V prior, V damping) const {
    return ((own_deviation * to_root_) + (prior * smoothing_)) * damping;
  }

  // What a level adds to the two sums: whole numbers, the first offset to be positive. `product`
  // is its deviation times its estimate, summed over the channels.
  template <class V>
  WEALD_INLINE V signal_term(V product) const {
    return rounded(smaller(larger((product * per_product_) + most_, V{}), (2 * most_) - V{}));
  }
  template <class V>
  WEALD_INLINE V freedom_term(V weight, V damping, V shrinkage) const {
    const V own = weight * damping * (1 + (shrinkage * root_smoothing_));
    return rounded(smaller(own, 1 - V{}) * ((weight_ - weight) * (unit_ / weight_)));
  }

  struct Sums {
    size_t levels = 0;
    uint64_t signal = 0;
    uint64_t freedom = 0;
  };

  // The share of its gain that a split keeps; 0 if the predictor is declined.
  WEALD_INLINE double share(const Sums& sums) const {
    const double signal = signal_of(sums);
    const double freedom = static_cast<double>(sums.freedom) / unit_;
    // Priors that run against the node's own means cannot have been flattered by them.
    if (trusted_ && signal <= 0) return 1;
    // A predictor that shows nothing in the root may still matter beside another. Every node tries
    // it, so the bar is high.
    const double bar =
        trusted_ ? freedom : freedom + (kNodeErrors * sqrt(2 * freedom)) + kNodeSlack;
    return signal * (1 - kLeastShare) > bar ? 1 - (bar / signal) : 0;
  }

  // For a test of the root itself, with no trust. `smoothing` is the setting category_smoothing.
  WEALD_INLINE LevelTrust trust(const Sums& sums, double smoothing) const {
    const double signal = signal_of(sums);
    const double freedom = static_cast<double>(sums.freedom) / unit_;
    if (!(signal > freedom + (kRootErrors * sqrt(2 * freedom)) + kNodeSlack)) return {};
    // The variance within levels over that between them, as in a model of random effects.
    const double within = larger(weight_ - (signal * noise_.row_weight), 0.0);
    const double pooling = within / (signal - freedom);
    return {.pooling = pooling,
            .smoothing = (noise_.row_weight + pooling) * (smoothing / kUsualPooling)};
  }

 private:
  // Under chance the signal is about chi-squared. These are the bars above its mean, in standard
  // errors, and an allowance for its skew when there are few levels.
  static constexpr double kRootErrors = 2;
  static constexpr double kNodeErrors = 3;
  static constexpr double kNodeSlack = 2;
  static constexpr double kLeastShare = 0x1p-10;  // less may be no more than rounding
  static constexpr double kUsualPooling = 25;     // rows, at which the setting applies as given

  WEALD_INLINE double signal_of(const Sums& sums) const {
    const uint64_t offset = sums.levels * static_cast<uint64_t>(most_);
    return static_cast<double>(static_cast<int64_t>(sums.signal - offset)) / unit_;
  }

  Noise noise_;
  double weight_;
  bool trusted_;
  double unit_;  // of the terms
  double most_;  // that a level may add to the signal, or take from it
  double to_root_;
  double per_product_;
  double root_smoothing_;
  double smoothing_;
};

// `none` is the gain of not splitting. Two rows can be split in one way only, and the searches rely
// on every candidate giving them the same gain.
WEALD_INLINE double net_of_chance(double gain, double none, double share, size_t rows) {
  return share == 1 || rows == 2 ? gain : none + ((gain - none) * share);
}

WEALD_KERNELS_END
