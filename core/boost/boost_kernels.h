// Boosting's hot loops, for one instruction set. All sets give the same bits.
#pragma once

#include <span>

#include "boost/binned_rows.h"
#include "boost/cells.h"
#include "boost/router.h"

namespace weald {

// Rows are differentiated and rounded this many at a time.
inline constexpr size_t kChunkRows = 512;

// Some neighbouring rows. Each array has a stretch for each score, `stride` apart.
struct Derivatives {
  double* gradients;
  double* curvatures;
  size_t stride;
};

// How a round's derivatives become cells: each is multiplied by its factor and rounded.
struct Rounding {
  CellLayout layout;
  std::vector<double> factors;  // for each gradient, then each curvature
  std::vector<double> added;    // to each curvature
  double weight_factor;
};

// Adds rows to one histogram.
struct HistogramTask {
  const BinnedRows* binned;
  const int64_t* row_cells;
  size_t lanes;
  std::span<const uint32_t> rows;
  std::span<const uint32_t> columns;  // that are not listed
  bool with_rest;                     // the total, and all the listed columns
  int64_t* histogram;
};

// The cuts of one column in one node. Cut i sends the first i + 1 of some bins left, beside
// `start`.
struct CutTask {
  const Units& units;
  const int64_t* bins;
  const uint32_t* order;  // of the bins, or null to take them as they lie
  size_t cuts;
  const int64_t* start;  // a cell, or null
  const int64_t* total;
  double direction;  // that the predictor's constraint requires, or 0
  bool scales_free;  // whether every second score is exempt from it
  int64_t* sums;     // room for `lanes` x padded(cuts)
  double* gains;     // each cut's is added; minus infinity if a child is too light
};

// The most rows that go through a small tree together.
inline constexpr size_t kRoutedRows = 2048;

// A split of a tree whose nodes' numbers fit a byte.
struct ByteSplit {
  const Router* router;
  uint8_t node;
  uint8_t left;
};

// Room for whole vectors.
constexpr size_t padded(size_t cuts) { return (cuts + 7) / 8 * 8; }

struct BoostKernels {
  // `scores` is scores x data.rows. At most kChunkRows rows.
  void (*differentiate)(const Objective& objective, const Observations& data, const double* scores,
                        size_t first, size_t rows, const Derivatives& out);
  // Also sets `magnitudes`, for each factor, to the weighted sum of its terms' magnitudes. The
  // cells are of use only if each of those, times its factor, is small enough for its lane.
  void (*round)(const Rounding& rounding, const Observations& data, size_t first, size_t rows,
                const Derivatives& in, int64_t* cells, double* magnitudes);
  void (*add_rows)(const HistogramTask& task);
  void (*score_cuts)(const CutTask& task);
  // The position of the first greatest, or `cuts` if none is above `least`.
  size_t (*best_cut)(const double* gains, size_t cuts, double least);
  // Keeps the rows' order, and returns how many go left. `left` may be `rows`.
  size_t (*divide)(const BinnedRows& binned, const Router& router, std::span<const uint32_t> rows,
                   uint32_t* left, uint32_t* right);
  // The node that each of some neighbouring rows of a dense frame ends in.
  void (*find_nodes)(const BinnedRows& binned, std::span<const ByteSplit> splits, size_t first,
                     size_t rows, uint8_t* nodes);
};

const BoostKernels& boost_kernels();

}  // namespace weald
