// What the kernels know of one tree, and of the nodes that are being searched together.
#pragma once

#include "presort.h"
#include "split/level_chance.h"

namespace weald::gpu {

// A node's rows, rounded on its own scale. The names are those of NodeCells.
struct Cells {
  uint64_t heaviest;  // as a key
  uint64_t whole_weight;
  double weight;
  int weight_exponent;
  int response_exponent;
  uint32_t size;
  uint32_t channels;  // 0 if the node is pure
  double least_weight;
  size_t least_rows;
  Bounds scaled_bounds;
  uint64_t squared_weights;  // the sums of NoiseTerms
  uint64_t squared_errors;
  Noise noise;

  // A node draws and searches in rounds, until it has met its CandidateQuota.
  uint32_t wanted;
  uint32_t candidates;
  uint32_t dismissed;  // of the round's candidates
  uint32_t declined;
  uint32_t any_passed;     // in any round
  uint32_t next_position;  // in its order of predictors
};

// The most that any node has, and a count, which the host needs to size the next step.
struct Extent {
  uint32_t channels;
  uint32_t candidates;
  uint32_t draws_more;
  uint32_t levels;
};

struct TreeState {
  // For each predictor and one more, the bag with each node's rows in a stretch of their own and in
  // order of key; the extra one has the order of the host's NodeRows. There are two such tables. A
  // node is read from one and restaged into the other, so its depth says which it is in.
  uint32_t* staged;
  size_t size;  // of the bag
  double extra_weight;
  GainUnits units;

  // By row.
  uint32_t* counts;
  const double* real_weights;  // or null
  uint64_t* weights;           // on the scale of the row's node
  uint64_t* sums;              // likewise, for each response
  uint8_t* goes_left;

  // For smoothing: the root, its origins, its totals by column, and for each level its weight and
  // then its sums.
  Cells* root;
  double* root_origins;
  uint64_t* root_totals;
  uint64_t* root_levels;
  // For testing: by column, and how many channels the root has for many levels.
  LevelTrust* trusts;
  uint32_t* root_channels;
};

// A place is a row's number when the nodes' rows are counted one node after the other.
struct Level {
  Data data;
  TreeState tree;
  const Node* nodes;
  size_t count;
  const uint32_t* starts;  // each node's first place
  size_t places;
  const uint32_t* owners;  // each place's node

  Cells* cells;
  uint64_t* extremes;  // nodes x outputs x 2: the complement of the least key, and the greatest
  uint64_t* totals;    // nodes x width, by channel once the cells are ready
  uint32_t* columns;   // nodes x width: each channel's column in a prediction
  uint32_t* features;  // nodes x Data::candidates
  Extent* extent;
  Found* found;
  uint32_t* levels;  // by place: those of each node's best split

  WEALD_SHARED uint32_t* stretch(size_t column, const Node& node, uint32_t deeper = 0) const {
    const size_t table = (node.depth + deeper) % 2;
    return tree.staged + (((table * (data.columns + 1)) + column) * tree.size) + node.first;
  }

  // In the host's order.
  WEALD_SHARED uint32_t row_at(size_t place) const {
    return stretch(data.columns, nodes[owners[place]])[place - starts[owners[place]]];
  }

  WEALD_SHARED double origin(size_t node, size_t output) const {
    return value_of_key<double>(~extremes[2 * ((node * data.outputs) + output)]);
  }

  WEALD_SHARED double highest(size_t node, size_t output) const {
    return value_of_key<double>(extremes[(2 * ((node * data.outputs) + output)) + 1]);
  }

  WEALD_SHARED uint64_t* root_fields(size_t feature, uint32_t own_level) const {
    return tree.root_levels + ((data.levels_before[feature] + own_level) * (1 + data.width));
  }

  // What a row adds to one column of a prediction.
  WEALD_SHARED uint64_t sum_of(uint32_t row, size_t column) const {
    if (data.classes == nullptr) return tree.sums[(column * data.rows) + row];
    for (size_t output = 0; output < data.outputs; ++output) {
      if (data.classes[(output * data.rows) + row] == column) return tree.weights[row];
    }
    return 0;
  }
};

// One candidate of one node, or several, of each: an entry for each candidate and place.
struct Batch {
  size_t first_slot;  // of the nodes' candidates
  size_t entries;
  uint32_t* rows;
  uint64_t* keys;
  uint64_t* before;  // the sums of all earlier entries: the weight's, then each channel's
  uint64_t* gains;   // 2 x entries, as keys: with missing rows right, then left; 0 if barred
  uint64_t* best;    // nodes x 2: the key of the best gain, and the complement of its first choice

  // Room for the search of a categorical candidate, by entry.
  uint32_t* ends;
  uint32_t* order;
  int64_t* level_keys;
  double* reals;
};

// Unless one candidate needs more. Many channels make a batch shorter, and not larger.
inline size_t batch_entries(const Data& data) { return 3 * kBatchEntries / (1 + data.width); }

struct Memory {
  Array<uint32_t> staged, counts, bag_rows, bag_counts, starts, owners, columns, features, levels,
      listed_levels, rows, ends, order, lefts_before, mark_starts, root_channels;
  Array<uint64_t> weights, sums, root_totals, root_levels, extremes, totals, keys, before, gains,
      best;
  Array<double> real_weights, root_origins, reals;
  Array<int64_t> level_keys;
  Array<uint8_t> goes_left, marks;
  Array<Node> nodes;
  Array<Cells> root, cells;
  Array<LevelTrust> trusts;
  Array<Extent> extent;
  Array<Found> found;
};

// The steps: restage.cu, round.cu, draw.cu and search.cu.
void stage_bag(Stream& stream, const Data& data, const Bag& bag, const TreeState& tree,
               Memory& memory);
void list_places(Stream& stream, const Node* nodes, size_t count, Level& level, Memory& memory);
void restage(Stream& stream, Level level, const std::vector<Node>& nodes,
             const std::vector<uint32_t>& lefts_before, Memory& memory);
void round_nodes(Stream& stream, Level level, bool is_root);
Extent draw_candidates(Stream& stream, Level level, Memory& memory);
// Returns whether some node is to draw again.
bool search(Stream& stream, Level level, Extent extent, Memory& memory);
void judge(Stream& stream, Level level);

}  // namespace weald::gpu
