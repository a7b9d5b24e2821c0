// What a node's cells gain when some predictor has many levels.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include "split/level_chance.h"
#include "split/level_keys.h"
#include "split/node_cells.h"

WEALD_KERNELS_BEGIN

inline void measure_noise(NodeCells& cells) {
  const NoiseTerms terms(cells.weight, cells.top, cells.outputs);
  int64_t squared_weights = 0;
  double squares = 0;
  if (cells.classes) {
    for (size_t i = 0; i < cells.size; ++i)
      squared_weights += terms.squared_weight(static_cast<double>(cells.weights[i]));
    for (size_t c = cells.first_channel(); c < cells.channels; ++c)
      squares += terms.of_class(cells.totals[c]);
  } else {
    for (const Cell& cell : cells.output(0)) squared_weights += terms.squared_weight(cell.weight);
    int64_t squared_errors = 0;
    for (size_t c = 0; c < cells.channels; ++c) {
      const double mean = cells.totals[c] / cells.weight;
      for (const Cell& cell : cells.output(c))
        squared_errors += terms.squared_error(cell.weight, cell.sum, mean);
    }
    squares = terms.of_responses(squared_errors);
  }
  cells.noise = terms.noise(squared_weights, squares);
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
  std::copy_n(cells.weights.data(), cells.size, folded.weights.reserve(cells.stride));
  uint32_t* slots = folded.slots.reserve(cells.outputs * cells.stride);
  for (size_t first = 0; first < cells.outputs * cells.stride; first += cells.stride) {
    for (size_t i = first; i < first + cells.size; ++i)
      slots[i] = cells.folded_channels[cells.slots[i]];
  }
}

WEALD_KERNELS_END
