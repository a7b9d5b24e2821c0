// What a node's cells gain when some predictor has many levels.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include "split/level_chance.h"
#include "split/level_keys.h"
#include "split/node_cells.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

// The sum of term(i) over the node's rows, each truncated. term gives a vector of rows from i on.
template <class Term>
WEALD_INLINE int64_t add_truncated(size_t rows, const Term& term) {
  int64_t sum = 0;
  for (size_t i = 0; i < rows; i += kLanes) {
    double terms[kLanes];
    store_for_scalars(terms, keep(term(i), lane_numbers<Longs>() < static_cast<int64_t>(rows - i)));
    WEALD_UNROLL
    for (const double one : terms) sum += static_cast<int64_t>(one);
  }
  return sum;
}

// `weights` gives a vector of rows' weights from i on, and zero past the node's end.
template <class Weights>
WEALD_INLINE int64_t add_squared_weights(const NoiseTerms& terms, const NodeCells& cells,
                                         const Weights& weights) {
  const auto squares = [&](size_t i) { return weights(i) * weights(i); };
  if (cells.weight >= 0x1p26) {
    return add_truncated(cells.size,
                         [&](size_t i) { return squares(i) * terms.of_squared_weight(1); });
  }
  // Here every square and every sum is exact, and so is each term.
  Reals sum{};
  for (size_t i = 0; i < cells.size; i += kLanes) sum += squares(i);
  return static_cast<int64_t>(terms.of_squared_weight(total(sum)));
}

inline void measure_noise(NodeCells& cells) {
  const NoiseTerms terms(cells.weight, cells.top, cells.outputs);
  if (cells.classes) {
    double squares = 0;
    for (size_t c = cells.first_channel(); c < cells.channels; ++c)
      squares += terms.of_class(cells.totals[c]);
    const auto weights = [&](size_t i) { return to_reals(load<Longs>(&cells.weights[i])); };
    cells.noise = terms.noise(add_squared_weights(terms, cells, weights), squares, true);
    return;
  }
  const auto pairs = [&](size_t output, size_t i, size_t half) {
    const Cell* first = cells.output(output).data() + i;
    return alternate_pairs([=](size_t row) { return load<Pair>(first + row); }, half);
  };
  const auto weights = [&](size_t i) { return even_lanes(pairs(0, i, 0), pairs(0, i, 1)); };
  int64_t squared_errors = 0;
  for (size_t c = 0; c < cells.channels; ++c) {
    const double mean = cells.totals[c] / cells.weight;
    squared_errors += add_truncated(cells.size, [&](size_t i) {
      return terms.squared_error(weights(i), odd_lanes(pairs(c, i, 0), pairs(c, i, 1)), mean);
    });
  }
  cells.noise = terms.noise(add_squared_weights(terms, cells, weights),
                            terms.of_responses(squared_errors), false);
}

// Sets cells.folded.
inline void fold_classes(NodeCells& cells) {
  if (!cells.folded) cells.folded = std::make_unique<NodeCells>();
  NodeCells& folded = *cells.folded;
  folded.classes = true;
  folded.outputs = cells.outputs;
  folded.size = cells.size;
  folded.stride = cells.stride;
  folded.weight = cells.weight;
  folded.weight_exponent = cells.weight_exponent;
  folded.least_rows = cells.least_rows;
  uint32_t present = 0;
  for (size_t c = 0; c < cells.channels; ++c) present |= 1U << folded_column(cells.columns[c]);
  folded.columns.clear();
  for (uint32_t bits = present; bits != 0; bits &= bits - 1)
    folded.columns.push_back(std::countr_zero(bits));
  folded.channels = folded.columns.size();
  folded.totals.assign(folded.channels, 0);
  cells.folded_channels.resize(cells.channels);
  for (size_t c = 0; c < cells.channels; ++c) {
    cells.folded_channels[c] =
        std::popcount(present & ((1U << folded_column(cells.columns[c])) - 1));
    folded.totals[cells.folded_channels[c]] += cells.totals[c];
  }
  std::copy_n(cells.weights.data(), cells.size + kLanes, folded.weights.reserve(cells.stride));
  uint32_t* slots = folded.slots.reserve(cells.outputs * cells.stride);
  for (size_t first = 0; first < cells.outputs * cells.stride; first += cells.stride) {
    for (size_t i = first; i < first + cells.size; ++i)
      slots[i] = cells.folded_channels[cells.slots[i]];
  }
}

WEALD_KERNELS_END
