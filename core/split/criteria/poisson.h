// Half the Poisson deviance. With sums l and r either side of a cut, where the node's mean would
// give l0 and r0, the cut removes l log(l / l0) + r log(r / r0). A child may not sum to zero, since
// it would predict a rate of zero.
#pragma once

#include <array>

#include "split/criteria/squared_error.h"
#include "support/logarithm.h"

WEALD_KERNELS_BEGIN

template <bool kOne>
class Poisson : public CriterionDefaults {
 public:
  static constexpr std::array kRegressionNames = {"poisson"};
  static constexpr int kResponsePower = 1;
  static constexpr bool kNeedsCounts = true;

  WEALD_INLINE explicit Poisson(const NodeCells& cells) : cells_(cells), node_(cells) {}

  WEALD_INLINE void score(Edge<Reals, kOne>& edge) const {
    const Reals right = node_.weight - edge.weight;
    Reals gain{};
    for (size_t c = 0; c < node_.channels(); ++c) {
      const Reals l = edge.sums[c];
      const Reals r = node_[c] - l;
      edge.terms[c] = (l * right) - (r * edge.weight);
      if (node_[c] == 0) continue;
      const double mean = node_[c] / node_.weight;
      gain += spoil((l * logarithm(l / (edge.weight * mean))) + (r * logarithm(r / (right * mean))),
                    (l == 0) | (r == 0));
    }
    edge.gain = gain;
  }

  double decrease(double gain) const { return gain; }

  double impurity() const {
    double sum = 0;
    for (size_t c = 0; c < node_.channels(); ++c) {
      for (const Cell& cell : cells_.output(c)) {
        if (cell.sum > 0)
          sum += cell.sum * logarithm(cell.sum * node_.weight / (cell.weight * node_[c]));
      }
    }
    return sum;
  }

  // Since log x <= x - 1, the gain is at most that of squared error over the channel's total.
  class Bound {
   public:
    WEALD_INLINE explicit Bound(const NodeCells& cells) : squares_(cells) {
      for (size_t c = 0; c < cells.channels; ++c) {
        if (cells.totals[c] > 0) factor_ = larger(factor_, 1 / cells.totals[c]);
        error_ += cells.totals[c] * 0x1p-42;
      }
    }
    WEALD_INLINE Reals operator()(const Edge<Reals, kOne>& from, const Edge<Reals, kOne>& to,
                                  const PerChannel<Reals, kOne>& rises) const {
      return (squares_(from, to, rises) * factor_) + error_;
    }

   private:
    typename SquaredError<kOne>::Bound squares_;
    double factor_ = 0;
    double error_ = 0;
  };

 private:
  const NodeCells& cells_;
  NodeTotals<kOne> node_;
};

WEALD_KERNELS_END
