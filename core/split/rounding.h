// Fills NodeCells from a node's rows.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "frame/target.h"
#include "sampling/node_rows.h"
#include "split/gain.h"
#include "split/node_cells.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

class Rounder {
 public:
  // With `from_zero`, responses are not shifted, and a positive one never rounds to zero.
  Rounder(const Target& target, bool from_zero)
      : target_(target),
        from_zero_(from_zero),
        highs_(target.outputs.count),
        channel_of_(target.outputs.width()) {}

  // Returns false, with `cells` unfinished, if the node is pure.
  bool round(NodeRows node, NodeCells& cells) {
    const double* weights = node.store->weights;
    cells.classes = target_.outputs.classifies();
    cells.outputs = target_.outputs.count;
    cells.size = node.size;
    cells.stride = node.size + kRowPadding;
    cells.weight_exponent = 0;
    if (cells.totals.empty()) {
      cells.totals.resize(channel_of_.size());
      cells.columns.resize(channel_of_.size());
      cells.origins.resize(cells.outputs);
    }
    if (!cells.classes) {
      return weights != nullptr ? round_responses<true>(node, cells)
                                : round_responses<false>(node, cells);
    }
    if (cells.outputs > 1) return count_classes(node, cells);
    return weights != nullptr ? count_class_runs<true>(node, cells)
                              : count_class_runs<false>(node, cells);
  }

 private:
  void round_weights(NodeRows node, NodeCells& cells) {
    const double* weights = node.store->weights;
    double* real = real_weights_.reserve(cells.stride);
    Reals heaviest{};
    for (size_t i = 0; i < node.size; i += kLanes) {
      const Reals weight = weights_at<false>(node, i, inside(i, node.size)) *
                           gather<Reals>([&](size_t lane) { return weights[node.rows[i + lane]]; });
      store(real + i, weight);
      heaviest = larger(heaviest, weight);
    }
    cells.weight_exponent = weight_exponent_for(node.size, largest(heaviest));
    const Scale scale(cells.weight_exponent);
    for (size_t i = 0; i < node.size; ++i) real[i] = whole_weight(scale, real[i]);
  }

  // The weights of rows i, i + 1, ..., and zero past the node's end.
  template <bool kReal>
  WEALD_INLINE Reals weights_at(NodeRows node, size_t i, Longs inside) const {
    return keep(kReal ? load<Reals>(&real_weights_[i]) : to_reals(load<HalfInts>(node.counts + i)),
                inside);
  }
  WEALD_INLINE static Longs inside(size_t i, size_t size) {
    return lane_numbers<Longs>() < static_cast<int64_t>(size - i);
  }

  template <bool kReal>
  bool round_responses(NodeRows node, NodeCells& cells) {
    if constexpr (kReal) round_weights(node, cells);
    const size_t stride = cells.stride;
    double* responses = responses_.reserve(cells.outputs * stride);
    double range = 0;
    for (size_t output = 0; output < cells.outputs; ++output) {
      const double* y = node.store->responses + (output * node.store->stride);
      Reals low = splat<Reals>(y[node.rows[0]]);
      Reals high = low;
      Reals weight{};
      for (size_t i = 0; i < node.size; i += kLanes) {
        const Longs in = inside(i, node.size);
        const auto read = gather<Reals>([&](size_t lane) { return y[node.rows[i + lane]]; });
        store(responses + (output * stride) + i, read);
        low = smaller(spoil(read, ~in), low);
        high = larger(spoil(read, ~in), high);
        weight += weights_at<kReal>(node, i, in);
      }
      cells.origins[output] = smallest(low);
      highs_[output] = largest(high);
      cells.weight = total(weight);
      range = larger(range, highs_[output] - cells.origins[output]);
    }
    if (range == 0) return false;

    cells.channels = cells.outputs;
    if (from_zero_) return round_from_zero(node, kReal, cells);
    cells.response_exponent = response_exponent_for(cells.weight, range);
    cells.top = response_top(cells.weight, range, cells.response_exponent);
    const Scale scale(cells.response_exponent);
    Cell* pairs = cells.pairs.reserve(cells.outputs * stride);
    for (size_t output = 0; output < cells.outputs; ++output, pairs += stride) {
      const double origin = cells.origins[output];
      const bool constant = origin == highs_[output];  // scaling it might overflow
      Reals sum{};
      for (size_t i = 0; i < node.size; i += kLanes) {
        const Longs in = inside(i, node.size);
        const Reals weight = weights_at<kReal>(node, i, in);
        auto y = load<Reals>(responses + (output * stride) + i);
        scale.measure(y, origin);
        y = constant ? Reals{} : keep(y, in);
        y = whole_sum(kReal, weight, y);
        store_pairs(pairs + i, weight, y);
        sum += y;
      }
      pairs[node.size] = {};
      cells.totals[output] = total(sum);
    }
    return true;
  }

  // The scale comes from the largest total, and not the largest response, so that one outlier
  // leaves the others their bits. A first pass on the coarser scale finds that total.
  bool round_from_zero(NodeRows node, bool real, NodeCells& cells) {
    const double highest = *std::ranges::max_element(highs_);
    Cell* pairs = cells.pairs.reserve(cells.outputs * cells.stride);
    const auto pass = [&] {
      const Scale scale(cells.response_exponent);
      double most = 0;
      for (size_t output = 0; output < cells.outputs; ++output) {
        const size_t first = output * cells.stride;
        cells.origins[output] = cells.totals[output] = 0;
        for (size_t i = 0; i < node.size; ++i) {
          const double weight = real ? real_weights_[i] : node.counts[i];
          const double y = responses_[first + i];
          const double whole =
              larger(rounded(real ? weight * scale(y) : scale(y)), y > 0 ? 1.0 : 0.0);
          pairs[first + i] = {weight, real ? whole : weight * whole};
          cells.totals[output] += pairs[first + i].sum;
        }
        std::fill_n(pairs + first + node.size, kLanes, Cell{});
        most = larger(most, cells.totals[output]);
      }
      return most;
    };
    cells.response_exponent = 51 - exponent_above(cells.weight) - exponent_above(highest);
    cells.response_exponent += std::max(0, 51 - exponent_above(pass() + cells.weight));
    pass();
    cells.top = scaled(highest, cells.response_exponent) + 1;
    return true;
  }

  // The common case: the rows are in order of class, so each class is a run of counts.
  template <bool kReal>
  bool count_class_runs(NodeRows node, NodeCells& cells) {
    const uint32_t* classes = node.store->classes;
    const uint32_t last = classes[node.rows[node.size - 1]];
    if (classes[node.rows[0]] == last) return false;
    if constexpr (kReal) round_weights(node, cells);
    int64_t* weights = cells.weights.reserve(cells.stride);
    uint32_t* slots = cells.slots.reserve(cells.stride);
    uint32_t channel = 0;
    cells.weight = 0;
    size_t largest_first = 0;
    size_t largest_size = 0;
    for (size_t begin = 0, end = 0; begin < node.size; begin = end, ++channel) {
      const uint32_t column = classes[node.rows[begin]];
      end = column == last ? node.size : end_of_run(classes, node, begin);
      Longs sum{};
      for (size_t i = begin; i < end; i += kLanes) {
        const Longs weight = kReal ? to_longs(weights_at<true>(node, i, inside(i, node.size)))
                                   : widen(load<HalfInts>(node.counts + i));
        store(weights + i, weight);
        store(slots + i, splat<HalfInts>(static_cast<int32_t>(channel)));
        sum += weight & inside(i, end);
      }
      largest_first = end - begin > largest_size ? begin : largest_first;
      largest_size = std::max(largest_size, end - begin);
      cells.columns[channel] = column;
      cells.weight += cells.totals[channel] = static_cast<double>(total(sum));
    }
    cells.channels = channel;
    cells.largest_class = {largest_first, largest_first + largest_size};
    finish_classes(cells);
    return true;
  }

  // A binary search without branches. The node's last row has another class.
  WEALD_INLINE static size_t end_of_run(const uint32_t* classes, NodeRows node, size_t begin) {
    const uint32_t column = classes[node.rows[begin]];
    for (size_t length = node.size - 1 - begin; length > 1; length -= length / 2) {
      begin += classes[node.rows[begin + (length / 2)]] == column ? length / 2 : 0;
    }
    return begin + 1;
  }

  bool count_classes(NodeRows node, NodeCells& cells) {
    const bool real = node.store->weights != nullptr;
    if (real) round_weights(node, cells);
    int64_t* weights = cells.weights.reserve(cells.stride);
    uint32_t* slots = cells.slots.reserve(cells.outputs * cells.stride);
    int64_t weight = 0;
    for (size_t i = 0; i < node.size; ++i) {
      weight += weights[i] = real ? static_cast<int64_t>(real_weights_[i]) : node.counts[i];
    }
    cells.weight = static_cast<double>(weight);
    cells.channels = 0;
    for (size_t output = 0; output < cells.outputs; ++output, slots += cells.stride) {
      const uint32_t* classes = node.store->classes + (output * node.store->stride);
      const size_t first = cells.channels;
      for (size_t i = 0; i < node.size; ++i) {
        const uint32_t column = slots[i] = classes[node.rows[i]];
        if (std::exchange(channel_of_[column], 1) == 0) cells.columns[cells.channels++] = column;
      }
      std::sort(cells.columns.data() + first, cells.columns.data() + cells.channels);
      for (size_t channel = first; channel < cells.channels; ++channel) {
        channel_of_[cells.columns[channel]] = static_cast<uint32_t>(channel);
        cells.totals[channel] = 0;
      }
      for (size_t i = 0; i < node.size; ++i) {
        slots[i] = channel_of_[slots[i]];
        cells.totals[slots[i]] += static_cast<double>(weights[i]);
      }
    }
    for (size_t channel = 0; channel < cells.channels; ++channel) {
      channel_of_[cells.columns[channel]] = 0;
    }
    if (cells.channels == cells.outputs) return false;
    finish_classes(cells);
    return true;
  }

  WEALD_INLINE static void finish_classes(NodeCells& cells) {
    store(&cells.weights[cells.size], Longs{});
    for (size_t output = 0; output < cells.outputs; ++output) {
      store(&cells.slots[(output * cells.stride) + cells.size], HalfInts{});
    }
    if (cells.outputs > 1 || cells.size > kSortRows) return;
    static constexpr double kIsSecond[] = {0, 1};
    const double* factors = cells.channels == 2 ? kIsSecond : cells.totals.data();
    Cell* pairs = cells.pairs.reserve(kSortRows + kRowPadding);
    const int64_t* weights = cells.weights.data();
    const uint32_t* slots = cells.slots.data();
    for (size_t i = 0, size = cells.size; i < size; i += kLanes) {
      const Reals weight = to_reals(load<Longs>(weights + i));
      store_pairs(pairs + i, weight,
                  weight * gather<Reals>([&](size_t lane) { return factors[slots[i + lane]]; }));
    }
  }

  const Target& target_;
  bool from_zero_;
  Buffer<double> real_weights_;
  Buffer<double> responses_;
  std::vector<double> highs_;
  std::vector<uint32_t> channel_of_;  // by column; all zero between calls
};

WEALD_KERNELS_END
