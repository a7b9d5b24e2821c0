// One node's rows, rounded to integers on the node's own scale. Every sum of them stays below 2^52,
// so it is exact in a double and in any order.
//
// A criterion sees a child as its weight and one sum for each channel. A channel is an output of a
// regression, or a class that is present in the node.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "split/split.h"
#include "support/buffer.h"

namespace weald {

// Nodes of up to this many rows are searched by sorting. It must fit a byte, with one to spare.
inline constexpr size_t kSortRows = 255;

// In a node lighter than this, fourth powers of the weight are still exact, and a class criterion
// can keep a running tally in place of a sum over the classes at every cut.
inline constexpr double kTallyWeight = 8192;

// The fields of an array that describes a set of rows: their number (kept only if a limit needs
// it), their weight, and their sum in each channel.
inline constexpr size_t kBeforeRows = 0;
inline constexpr size_t kBeforeWeight = 1;
inline constexpr size_t kBeforeSums = 2;

struct Cell {
  double weight;
  double sum;
};

struct NodeCells {
  bool classes = false;
  size_t outputs = 0;
  size_t channels = 0;
  size_t size = 0;    // rows; entry `size` of each array below has no weight
  size_t stride = 0;  // between outputs in those arrays

  double weight = 0;
  std::vector<double> totals;     // for each channel
  std::vector<double> origins;    // responses: what was subtracted from each output
  std::vector<uint32_t> columns;  // classes: each channel's column in a prediction, ascending
  double top = 1;                 // no row's sum exceeds its weight times this
  int response_exponent = 0;      // responses and weights were multiplied by 2 to these powers
  int weight_exponent = 0;

  // Responses: a cell for each row and output. Nodes of one class output and at most kSortRows rows
  // have them too: with two classes the sum is the weight in the second, and with more it is the
  // weight times the total of the row's class.
  Buffer<Cell> pairs;
  Buffer<int64_t> weights;  // classes: for each row
  Buffer<uint32_t> slots;   // classes: the channel, for each row and output
  // With one class output: where the class with the most rows lies among them.
  struct {
    size_t first = 0;
    size_t end = 0;
  } largest_class;

  // What each child must hold, at least.
  double least_weight = 1;
  size_t least_rows = 1;

  const int8_t* directions = nullptr;  // monotone constraints by predictor, if there are any
  Bounds bounds;
  Bounds scaled_bounds;  // as a sum over a weight

  Noise noise;  // if some predictor is tested against chance
  // If the target has very many classes, and a table may have many levels: the same rows, with the
  // classes folded into a few, and each channel's place among those. `noise` is then only there.
  std::unique_ptr<NodeCells> folded;
  std::vector<uint32_t> folded_channels;

  std::shared_ptr<void> extra;  // whatever the criterion prepares

  std::span<const Cell> output(size_t index) const {
    return {pairs.data() + (index * stride), size};
  }
  double direction(size_t feature) const { return directions != nullptr ? directions[feature] : 0; }
  bool limited() const { return least_weight > 1 || least_rows > 1 || directions != nullptr; }
  // Whether the last channel says all: one response, or two classes.
  bool one_channel() const { return outputs == 1 && channels <= 2; }
  size_t first_channel() const { return one_channel() ? channels - 1 : 0; }
  const NodeCells& folded_or_whole() const { return folded ? *folded : *this; }
};

}  // namespace weald
