// Tells the signal in a predictor with many levels from chance, on the CPU and on the GPU.
//
// The best subset of k levels of pure noise gains about 0.64 k times the variance, and so beats
// nearly every cut of a number. The levels are ordered by estimates of their means. The *signal* is
// the covariance of those estimates with the node's responses, in units of what one free mean adds
// to it by chance. Each estimate leans on the rows that it is then scored on, so chance alone gives
// a signal equal to the estimates' degrees of freedom, the *freedom*. Without smoothing, the two
// are the sum of squares between levels and the k - 1 of an analysis of variance.
//
// A split's gain is discounted by the share of the signal that chance explains. If that is all of
// it, the node declines the predictor. CandidateQuota says how that counts toward its candidates.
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

// The terms that each row adds to a node's Noise. They are to be truncated to integers, whose sums
// stay below 2^62.
class NoiseTerms {
 public:
  // No row's sum exceeds its weight times `top`.
  WEALD_INLINE NoiseTerms(double weight, double top, size_t outputs)
      : weight_(weight),
        outputs_(static_cast<double>(outputs)),
        weight_bits_(62 - (2 * exponent_above(weight))),
        error_bits_(62 - exponent_above(weight * static_cast<double>(outputs)) -
                    (2 * exponent_above(top))) {}

  WEALD_INLINE double of_squared_weight(double square) const {
    return square * power_of_two(weight_bits_);
  }
  // `mean` is the node's total over its weight.
  template <class V>
  WEALD_INLINE V squared_error(V weight, V sum, double mean) const {
    const V error = sum - (weight * mean);
    return error * error * power_of_two(error_bits_) / weight;
  }

  // The sum of squares about the mean: from the rows' terms, or that of one class's indicator.
  WEALD_INLINE double of_responses(int64_t squared_errors) const {
    return static_cast<double>(squared_errors) * power_of_two(-error_bits_);
  }
  WEALD_INLINE double of_class(double total) const { return total * (1 - (total / weight_)); }

  WEALD_INLINE Noise noise(int64_t squared_weights, double squares, bool classes) const {
    const double row_weight =
        static_cast<double>(squared_weights) * power_of_two(-weight_bits_) / weight_;
    return {.row_weight = row_weight,
            .variance = row_weight * squares / (weight_ - row_weight),
            .impurity = classes ? squares / outputs_ : 0};
  }

 private:
  double weight_;
  double outputs_;
  int weight_bits_;
  int error_bits_;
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
  // A smaller node declines a predictor that is not trusted. It could hardly pass, and such nodes
  // are so many that some would by chance.
  static constexpr size_t kLeastUntrustedRows = 64;

  template <class Cells>
  WEALD_INLINE ChanceTest(const Cells& node, const Cells& root, LevelTrust trust)
      : noise_(node.noise),
        weight_(node.weight),
        trusted_(trust.trusted()),
        is_small_(node.size < kLeastUntrustedRows),
        unit_(power_of_two(unit_bits(node.size))),
        per_unit_(power_of_two(-unit_bits(node.size))),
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
    const double freedom = static_cast<double>(sums.freedom) * per_unit_;
    if (!trusted_ && is_small_) return 0;
    // Priors that run against the node's own means cannot have been flattered by them.
    if (trusted_ && signal <= 0) return 1;
    // A predictor that shows nothing in the root may still matter beside another. Every node tries
    // it, so the bar is high.
    const double bar = trusted_ ? freedom : bar_at(freedom, kNodeErrors);
    if (!(signal * (1 - kLeastShare) > bar)) return 0;
    // The cuts of numbers are flattered by chance too, so a trusted predictor is charged less.
    return trusted_ ? sqrt(1 - (bar / signal)) : 1 - (bar / signal);
  }

  // For a test of the root itself, with no trust. `smoothing` is the setting category_smoothing.
  WEALD_INLINE LevelTrust trust(const Sums& sums, double smoothing) const {
    const double signal = signal_of(sums);
    const double freedom = static_cast<double>(sums.freedom) * per_unit_;
    if (!(signal > bar_at(freedom, kRootErrors))) return {};
    // The variance within levels over that between them, as in a model of random effects.
    const double within = larger(weight_ - (signal * noise_.row_weight), 0.0);
    const double pooling = within / (signal - freedom);
    // The less noisy a level's rows, the sooner those in a node outweigh its prior.
    const double rows = smaller((noise_.row_weight + pooling) / 25, noise_.row_weight / 4);
    return {.pooling = pooling, .smoothing = rows * smoothing};
  }

 private:
  // Under chance the signal is about chi-squared. These are the bars above its mean, in standard
  // errors, and an allowance for its skew when there are few levels.
  static constexpr double kRootErrors = 2;
  static constexpr double kNodeErrors = 3;
  static constexpr double kSkew = 2;
  static constexpr double kLeastShare = 0x1p-10;  // less may be no more than rounding

  // The signal is a mean over the channels, and so varies less the more of them vary freely. That
  // is one fewer than the effective number of classes. Several responses may all vary alike.
  WEALD_INLINE double bar_at(double freedom, double errors) const {
    const double channels = larger(noise_.impurity / (weight_ - noise_.impurity), 1.0);
    return freedom + (errors * sqrt(2 * freedom / channels)) + (kSkew / channels);
  }

  // As many as keep the sums within 63 bits.
  WEALD_INLINE static int unit_bits(size_t rows) {
    return smaller(16, 60 - (2 * exponent_above(static_cast<double>(rows))));
  }

  WEALD_INLINE double signal_of(const Sums& sums) const {
    const uint64_t offset = sums.levels * static_cast<uint64_t>(most_);
    return static_cast<double>(static_cast<int64_t>(sums.signal - offset)) * per_unit_;
  }

  Noise noise_;
  double weight_;
  bool trusted_;
  bool is_small_;
  double unit_;  // of the terms
  double per_unit_;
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
