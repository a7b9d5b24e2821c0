// The seams between the growers and the vector kernels. There is an implementation of each for
// every instruction set, and all give the same answers to the bit.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "frame/frame.h"
#include "frame/target.h"
#include "sampling/draw_options.h"
#include "sampling/node_rows.h"
#include "split/level_sums.h"
#include "split/split.h"
#include "support/job.h"
#include "support/random.h"

namespace weald {

struct CriterionTraits {
  std::string name;
  bool median_leaves = false;
  bool needs_counts = false;  // responses may not be negative
};
// The criteria that serve a task, with its default first.
std::vector<CriterionTraits> criteria_for(bool classifies);

struct SplitOptions {
  CriterionTraits criterion;
  DrawOptions draw;
  bool random_cuts = false;
  size_t least_leaf_rows = 1;
  double least_leaf_share = 0;  // of the tree's weight
  double least_decrease = 0;
  double least_node_decrease = 0;  // the same, but not times the node's share of the weight
  double least_gain_ratio = 0;
  double category_smoothing = 0;
  std::vector<int8_t> directions;  // monotone constraints by predictor, or none
  bool measures_root = false;      // whether TreeScale::impurity is wanted
};

// What every search of one fit reads.
struct SplitInputs {
  const Frame& frame;
  const Target& target;
  const SplitOptions& options;
  const RootSums* root_sums = nullptr;  // if the frame lacks rows of the root; read by begin_tree
};

struct OpenNode {
  NodeRows rows;
  RandomKey key;
  size_t depth = 0;
  double parent_gain = 0;
  Bounds bounds = {};
  // What the splitter has learned of constant predictors. A node leaves here what its children are
  // to be given; they must be visited depth first, or else all be given 0.
  size_t knowledge = 0;
};

struct TreeScale {
  int gain_exponent = 0;
  double impurity = 0;  // of the root, in the units of a gain
};

// The bucketed search, of one node at a time.
class Splitter {
 public:
  static std::unique_ptr<Splitter> create(const SplitInputs& inputs, const Job& job);
  virtual ~Splitter() = default;

  // The root's store must last as long as the tree grows.
  virtual TreeScale begin_tree(NodeRows root, double typical_weight) = 0;

  // Returns how many rows go left, or 0 if the node is a leaf. A categorical split appends its left
  // and then its right levels to `levels`.
  virtual size_t find(OpenNode& node, RankSplit& split, std::vector<uint32_t>& levels) = 0;

  // For the split just found, a bit for each row: set if it goes left.
  virtual const uint8_t* marks() const = 0;
  // Applies that split. One child closes up in place, and the other moves to `moved`.
  virtual void divide(NodeRows node, bool left_stays, NodeRows moved) = 0;
};

// All that it takes to apply a split, without the predictor.
struct Proposal {
  size_t left_rows = 0;  // 0 if the node is a leaf
  RankSplit split{};
  std::vector<uint32_t> levels;  // as in Splitter::find
  std::vector<uint8_t> marks;    // as in Splitter::marks
};

// Searches many nodes at once, and changes none of them. Nodes are stretches of the root's arrays,
// and a child lies within its parent.
class Proposer {
 public:
  static std::unique_ptr<Proposer> create_restaged(const SplitInputs& inputs,
                                                   const RunColumns& runs, Job& job);
  virtual ~Proposer() = default;

  virtual TreeScale begin_tree(NodeRows root, double typical_weight) = 0;
  // How many nodes it is best given in one call.
  virtual size_t most_nodes() const { return 4096; }

  // The nodes are in the order of their stretches.
  virtual void propose(std::span<OpenNode> nodes, std::span<Proposal> proposals) = 0;
  // Called once a node's rows have been put in the order of its children, perhaps from several
  // threads at once.
  virtual void divided(NodeRows node) = 0;
};

}  // namespace weald
