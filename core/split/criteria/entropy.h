// Entropy. With f(x) = x log x, a child of weight W and class weights w holds f(W) - sum(f(w)).
// Values of f are rounded to fixed point, so that their sums too are exact in any order.
#pragma once

#include <array>
#include <numbers>
#include <vector>

#include "split/edge.h"

WEALD_KERNELS_BEGIN

// f, in units that keep one node's sums of it below 2^52.
class EntropyTerms {
 public:
  WEALD_INLINE explicit EntropyTerms(const NodeCells& cells)
      : unit_(entropy_unit(static_cast<double>(cells.outputs), cells.weight)),
        table_(cells.outputs == 1 && cells.weight < kTallyWeight ? table() : nullptr) {}

  WEALD_INLINE double unit() const { return unit_; }
  WEALD_INLINE int64_t tabulated(int64_t x) const { return table_[x]; }
  WEALD_INLINE double operator()(double x) const {
    return table_ != nullptr ? static_cast<double>(table_[static_cast<int>(x)])
                             : entropy_term(x, unit_);
  }
  WEALD_INLINE Reals operator()(Reals x) const {
    if (table_ == nullptr) return entropy_term(x, unit_);
    const HalfInts index = __builtin_convertvector(x, HalfInts);
    return to_reals(gather<Longs>([&](size_t lane) { return table_[index[lane]]; }));
  }

 private:
  // Every tabulated node has the finest unit.
  static const int64_t* table() {
    static const std::vector<int64_t> kTable = tabulate();
    return kTable.data();
  }
  static std::vector<int64_t> tabulate() {
    std::vector<int64_t> values(static_cast<size_t>(kTallyWeight));
    for (size_t x = 0; x < values.size(); ++x) {
      values[x] = static_cast<int64_t>(
          entropy_term(static_cast<double>(x), power_of_two(kMostEntropyBits)));
    }
    return values;
  }

  double unit_;
  const int64_t* table_;
};

template <bool kOne>
class Entropy : public CriterionDefaults {
 public:
  static constexpr std::array kClassificationNames = {"entropy", "log_loss"};
  static constexpr bool kConvex = true;

  WEALD_INLINE explicit Entropy(const NodeCells& cells)
      : node_(cells), f_(cells), outputs_(static_cast<double>(cells.outputs)) {}

  WEALD_INLINE void score(Edge<Reals, kOne>& edge) const {
    score_entropy(node_, f_, outputs_, edge);
  }
  double decrease(double gain) const { return entropy_decrease(node_, f_, outputs_, gain); }
  double impurity() const { return decrease(0); }
  double no_split() const { return -own_entropy(node_, f_, outputs_); }

  // Each class's term is convex, so inside a bucket it lies under its chord. The weights' term is
  // convex too but is subtracted, so it needs the gap below its chord: for a bucket of weight w, at
  // most w / e, and at most w^2 / 8 times the curvature. What is left is linear in each class.
  class Bound {
   public:
    WEALD_INLINE explicit Bound(const NodeCells& cells)
        : node_(cells),
          outputs_(static_cast<double>(cells.outputs)),
          unit_(EntropyTerms(cells).unit()) {}

    WEALD_INLINE Reals operator()(const Edge<Reals, kOne>& from, const Edge<Reals, kOne>& to,
                                  const PerChannel<Reals, kOne>& /*rises*/) const {
      const Reals weight = to.weight - from.weight;
      Reals change = from.gain - to.gain;
      for (size_t c = 0; c < node_.channels(); ++c) change += to.terms[c] - from.terms[c];
      const Reals slope = change / (weight * outputs_);
      Reals bound = from.gain + (32 * (static_cast<double>(node_.channels()) + outputs_));
      for (size_t c = 0; c < node_.channels(); ++c) {
        const Reals climb = (to.terms[c] - from.terms[c]) - (slope * (to.sums[c] - from.sums[c]));
        bound += larger(climb, Reals{});
      }
      const Reals floor = weight * (std::numbers::e / 8 * (1 - 0x1p-30));
      const Reals curvature =
          (1 / larger(from.weight, floor)) + (1 / larger(node_.weight - to.weight, floor));
      return bound + (weight * weight * curvature * (outputs_ * unit_ / 8));
    }

   private:
    NodeTotals<kOne> node_;
    double outputs_;
    double unit_;
  };

  // The tally is the sum of the classes' terms.
  class Tally {
   public:
    WEALD_INLINE explicit Tally(const NodeCells& cells) : node_(cells), f_(cells) {}

    WEALD_INLINE int64_t start() const {
      int64_t sum = 0;
      for (size_t c = 0; c < node_.channels(); ++c)
        sum += f_.tabulated(static_cast<int64_t>(node_[c]));
      return sum;
    }
    WEALD_INLINE int64_t step(int64_t before, int64_t after, size_t channel) const {
      const auto all = static_cast<int64_t>(node_[channel]);
      return (f_.tabulated(after) - f_.tabulated(before)) +
             (f_.tabulated(all - after) - f_.tabulated(all - before));
    }
    WEALD_INLINE Reals gain(Reals tally, Reals left, Reals /*overlap*/) const {
      return tally - (f_(left) + f_(node_.weight - left));
    }

   private:
    NodeTotals<kOne> node_;
    EntropyTerms f_;
  };

 private:
  NodeTotals<kOne> node_;
  EntropyTerms f_;
  double outputs_;
};

WEALD_KERNELS_END
