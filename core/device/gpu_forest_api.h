// What the core and the CUDA library say to each other about forests: plain data, and a table of C
// functions. Each function returns null, or a message that lasts until this thread's next call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frame/table.h"
#include "model/flat_split.h"
#include "split/gain_units.h"
#include "support/random.h"

namespace weald::gpu {

// One in the host's memory holds doubles, with no gaps.
struct Matrix {
  const char* data;
  size_t rows;
  size_t columns;
  ptrdiff_t row_stride;  // in bytes
  ptrdiff_t column_stride;
  ValueType type;
  bool on_gpu;
};

struct Column {
  uint32_t levels;  // 0 if it is numeric; or else its values are levels, and the last may be NaN's
  int8_t direction;
  double chance;  // of being a candidate
};

// The arrays are the host's, and are copied.
struct Problem {
  size_t rows;
  size_t columns;
  const Column* facts;
  size_t outputs;
  size_t width;             // of a prediction
  const double* responses;  // one of these two, as in Target
  const uint32_t* classes;
  size_t candidates;
  size_t least_rows;
  bool entropy;
  double smoothing;  // the setting category_smoothing
};

struct Bag {
  const uint32_t* rows;  // as in NodeRows
  const uint32_t* counts;
  size_t size;
  const double* weights;  // for each row of the problem, or null
  double extra_weight;    // that smooths a level's mean
  GainUnits units;
};

struct Node {
  uint32_t first;  // its stretch of the bag
  uint32_t size;
  uint32_t depth;
  RandomKey key;
  double parent_gain;
  Bounds bounds;
};

struct Found {
  uint32_t left_rows;  // 0 if the node is a leaf
  uint32_t feature;
  double gain;
  double lower;  // numeric: the values either side of the cut; `upper` is NaN if all are below
  double upper;
  uint32_t left_levels;  // categorical: the levels, left then right, and where they are listed
  uint32_t right_levels;
  uint32_t first_level;
  Side missing;
};

// These last until the tree's next call.
struct Answers {
  const Found* found;
  const uint32_t* levels;
  const uint8_t* marks;  // as in Proposal, node after node, each from a new byte
};

// The arrays of a Tree, in the host's memory.
struct TreeArrays {
  const Split* splits;
  size_t split_count;
  const uint32_t* levels;
  size_t level_count;
  const double* leaf_values;
  const uint32_t* entry_columns;
  const double* entry_values;
  size_t entry_count;
};

struct Trees {
  const TreeArrays* trees;
  size_t count;
  size_t width;
  bool one_response;
  double headroom;  // the factor with which a sum that overflowed is tried again
};

// Both are rows x width, and lie where the rows do.
struct Scores {
  double* means;
  int32_t* votes;  // or null
};

struct Presorted;
struct Grower;
struct Forest;

struct ForestApi {
  static constexpr const char* kName = "weald_cuda_forests";
  static constexpr uint32_t kVersion = 2;  // raise it with any change to this file

  uint32_t version;

  const char* (*create_presorted)(const Problem*, Presorted**);
  const char* (*add_columns)(Presorted*, size_t first, const Matrix*);
  const char* (*count_room)(const Presorted*, size_t* trees);
  const char* (*drop_presorted)(Presorted*);

  const char* (*create_grower)(const Presorted*, Grower**);
  const char* (*begin_tree)(Grower*, const Bag*);
  const char* (*split_nodes)(Grower*, const Node*, size_t count, Answers*);
  const char* (*drop_grower)(Grower*);

  const char* (*create_forest)(const Trees*, Forest**);
  const char* (*score)(Forest*, const Matrix*, const Scores*);
  const char* (*drop_forest)(Forest*);
};

}  // namespace weald::gpu
