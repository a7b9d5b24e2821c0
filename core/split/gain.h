// The arithmetic that decides a split, which the CPU and the GPU share. A `node` has a weight,
// channels() and a total for each channel. An `edge` is as in edge.h. V is double, or a vector.
#pragma once

#include <cstddef>
#include <numbers>

#include "split/split.h"
#include "support/logarithm.h"

WEALD_KERNELS_BEGIN

// The heaviest row gets 20 bits or more.
WEALD_INLINE int weight_exponent_for(size_t rows, double heaviest) {
  return larger(20, 46 - exponent_above(static_cast<double>(rows))) - exponent_above(heaviest);
}

// No row gets zero.
WEALD_INLINE double whole_weight(Scale scale, double weight) {
  return larger(rounded(scale(weight)), 1.0);
}

WEALD_INLINE int response_exponent_for(double weight, double range) {
  return 51 - exponent_above(weight) - exponent_above(range);
}

// No row's sum exceeds its weight times this.
WEALD_INLINE double response_top(double weight, double range, int response_exponent) {
  return smaller(scaled(range, response_exponent) + 1, power_of_two(52 - exponent_above(weight)));
}

// A row's weight times its scaled response. `real` says that the weights were rounded too.
template <class V>
WEALD_INLINE V whole_sum(bool real, V weight, V response) {
  return real ? rounded(weight * response) : weight * rounded(response);
}

template <bool kOne, class Node, class Edge>
WEALD_INLINE void score_squared_error(const Node& node, Edge& edge) {
  const auto right = node.weight - edge.weight;
  decltype(edge.gain) squares{};
  for (size_t c = 0; c < node.channels(); ++c) {
    const auto sum = edge.sums[c];
    const auto d = edge.terms[c] = (sum * right) - ((node[c] - sum) * edge.weight);
    squares = kOne ? d * d : squares + (d * d);
  }
  edge.gain = squares / (edge.weight * right);
}

// `one_of_two` says that one channel stood for two classes.
WEALD_INLINE double squared_error_decrease(double gain, double weight, bool one_of_two) {
  return gain / weight * (one_of_two ? 2 : 1);
}

inline constexpr int kMostEntropyBits = 34;

// The units that keep one node's sums of x log x below 2^52.
WEALD_INLINE double entropy_unit(double outputs, double weight) {
  return power_of_two(
      smaller(kMostEntropyBits, 51 - exponent_above(outputs * weight * exponent_above(weight))));
}

template <class V>
WEALD_INLINE V entropy_term(V x, double unit) {
  return rounded(x * logarithm(x) * unit);
}

// The gain is minus the children's entropy. `f` gives entropy_term, in units of f.unit().
template <class Node, class Terms, class Edge>
WEALD_INLINE void score_entropy(const Node& node, const Terms& f, double outputs, Edge& edge) {
  decltype(edge.gain) all{};
  for (size_t c = 0; c < node.channels(); ++c) {
    const auto sum = edge.sums[c];
    all += edge.terms[c] = f(sum) + f(node[c] - sum);
  }
  edge.gain = all - (outputs * (f(edge.weight) + f(node.weight - edge.weight)));
}

// Of the node itself, in the units of a gain.
template <class Node, class Terms>
WEALD_INLINE double own_entropy(const Node& node, const Terms& f, double outputs) {
  double own = outputs * f(node.weight);
  for (size_t c = 0; c < node.channels(); ++c) own -= f(node[c]);
  return own;
}

// In bits, as scikit-learn.
template <class Node, class Terms>
WEALD_INLINE double entropy_decrease(const Node& node, const Terms& f, double outputs,
                                     double gain) {
  return (gain + own_entropy(node, f, outputs)) / f.unit() / std::numbers::ln2;
}

// Negative if a cut leaves either child too light, or with too few rows.
template <class Cells, class V>
WEALD_INLINE V size_margin(const Cells& cells, V left_weight, V left_rows) {
  const V lighter = smaller(left_weight, cells.weight - left_weight);
  const V fewer = smaller(left_rows, static_cast<double>(cells.size) - left_rows);
  return smaller(lighter - cells.least_weight, fewer - static_cast<double>(cells.least_rows));
}

// Negative if the children's values run against `direction` or leave the bounds.
template <class V>
WEALD_INLINE V monotone_margin(Bounds bounds, V left, V right, V direction) {
  return smaller(direction * (right - left),
                 smaller(smaller(left, right) - bounds.lower, bounds.upper - larger(left, right)));
}

WEALD_KERNELS_END
