// Absolute error about the weighted median. No sum of channels gives it, so this criterion scores
// rows: a Fenwick tree over the node's responses, in order, finds each child's median and cost in
// logarithmic time. Responses get 128 bits, so that an outlier does not flatten the rest.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "sampling/node_rows.h"
#include "split/edge.h"

WEALD_KERNELS_BEGIN

struct MedianSums {
  Int128 sum = 0;
  int64_t weight = 0;

  void operator+=(const MedianSums& other) { *this = {sum + other.sum, weight + other.weight}; }
  MedianSums operator-(const MedianSums& other) const {
    return {sum - other.sum, weight - other.weight};
  }
};

// One output of a node, in ascending order.
struct SortedResponses {
  // The cost and the median of some rows. tree(i) is entry i of their Fenwick tree.
  template <class Tree>
  WEALD_INLINE std::pair<Int128, double> cost(const Tree& tree, const MedianSums& rows) const {
    MedianSums below;
    size_t place = 0;
    for (size_t step = std::bit_floor(values.size()); step > 0; step /= 2) {
      if (place + step > values.size()) continue;
      const MedianSums more = tree(place + step);
      if (2 * (below.weight + more.weight) < rows.weight) {
        below += more;
        place += step;
      }
    }
    return {rows.sum - (2 * below.sum) - (fixed[place] * (rows.weight - (2 * below.weight))),
            values[place]};
  }

  std::vector<double> values;
  std::vector<Int128> fixed;
  std::vector<uint32_t> places;   // by position in the node
  std::vector<MedianSums> whole;  // the Fenwick tree of all the rows, counted from 1
  MedianSums total;
};

struct SortedNode {
  std::vector<SortedResponses> outputs;
  Int128 cost = 0;
  int exponent = 0;
};

template <bool kOne>
class AbsoluteError : public CriterionDefaults {
 public:
  static constexpr std::array kRegressionNames = {"absolute_error"};
  static constexpr int kResponsePower = 1;
  static constexpr bool kMedianLeaves = true;

  static void prepare(NodeRows node, NodeCells& cells) {
    if (!cells.extra) cells.extra = std::make_shared<SortedNode>();
    SortedNode& sorted = *static_cast<SortedNode*>(cells.extra.get());
    sorted.outputs.resize(cells.outputs);
    double largest_size = 0;
    for (size_t output = 0; output < cells.outputs; ++output) {
      SortedResponses& own = sorted.outputs[output];
      sort_responses(node, node.store->responses + (output * node.store->stride), own);
      largest_size = std::max({largest_size, -own.values.front(), own.values.back()});
    }
    sorted.exponent = 123 - exponent_above(cells.weight * static_cast<double>(cells.outputs)) -
                      exponent_above(largest_size);
    sorted.cost = 0;
    for (SortedResponses& own : sorted.outputs) {
      add_up(cells, Scale(sorted.exponent), own);
      sorted.cost += own.cost([&](size_t i) { return own.whole[i]; }, own.total).first;
    }
  }

  explicit AbsoluteError(const NodeCells& cells)
      : cells_(cells), sorted_(*static_cast<const SortedNode*>(cells.extra.get())) {}

  double decrease(double gain) const {
    return scaled(gain, cells_.response_exponent - sorted_.exponent);
  }
  double impurity() const { return decrease(static_cast<double>(sorted_.cost)); }

  // One child, which starts empty and takes rows from the other.
  class Sweep {
   public:
    Sweep(const NodeCells& cells, Buffer<uint8_t>& memory)
        : cells_(cells),
          sorted_(AbsoluteError(cells).sorted_),
          trees_(reinterpret_cast<MedianSums*>(
              memory.reserve(cells.outputs * (cells.size + 1) * sizeof(MedianSums)))) {
      std::fill_n(trees_, cells.outputs * (cells.size + 1), MedianSums{});
    }

    WEALD_INLINE void add(size_t item) {
      const auto weight = static_cast<int64_t>(cells_.pairs[item].weight);
      MedianSums* tree = trees_;  // its entry 0 is the total
      for (const SortedResponses& own : sorted_.outputs) {
        const MedianSums row{own.fixed[own.places[item]] * weight, weight};
        tree[0] += row;
        for (size_t i = own.places[item] + 1; i <= cells_.size; i += i & -i) tree[i] += row;
        tree += cells_.size + 1;
      }
    }

    WEALD_INLINE SweepScore score() const {
      Int128 gain = sorted_.cost;
      SweepScore result{};
      const MedianSums* tree = trees_;
      for (const SortedResponses& own : sorted_.outputs) {
        const auto [cost, median] = own.cost([&](size_t i) { return tree[i]; }, tree[0]);
        const auto [other_cost, other_median] =
            own.cost([&](size_t i) { return own.whole[i] - tree[i]; }, own.total - tree[0]);
        gain -= cost + other_cost;
        result = {.gain = static_cast<double>(gain), .own = median, .other = other_median};
        tree += cells_.size + 1;
      }
      return result;
    }

   private:
    const NodeCells& cells_;
    const SortedNode& sorted_;
    MedianSums* trees_;
  };

 private:
  static void sort_responses(NodeRows node, const double* y, SortedResponses& own) {
    std::vector<std::pair<double, uint32_t>> order(node.size);
    for (uint32_t i = 0; i < node.size; ++i) order[i] = {y[node.rows[i]], i};
    std::sort(order.begin(), order.end());
    own.values.resize(node.size);
    own.places.resize(node.size);
    for (uint32_t place = 0; place < node.size; ++place) {
      own.values[place] = order[place].first;
      own.places[order[place].second] = place;
    }
  }

  static void add_up(const NodeCells& cells, Scale scale, SortedResponses& own) {
    own.fixed.resize(cells.size);
    own.whole.resize(cells.size + 1);
    own.total = {};
    for (size_t item = 0; item < cells.size; ++item) {
      const size_t place = own.places[item];
      const auto weight = static_cast<int64_t>(cells.pairs[item].weight);
      own.fixed[place] = static_cast<Int128>(scale(own.values[place]));
      own.total += own.whole[place + 1] = {own.fixed[place] * weight, weight};
    }
    for (size_t i = 1; i <= cells.size; ++i) {
      if (i + (i & -i) <= cells.size) own.whole[i + (i & -i)] += own.whole[i];
    }
  }

  const NodeCells& cells_;
  const SortedNode& sorted_;
};

WEALD_KERNELS_END
