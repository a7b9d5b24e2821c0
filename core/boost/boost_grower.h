// Grows one boosted tree from histograms. Only the smaller child of a split is summed from its
// rows.
//
// Large nodes advance together, with every step shared among the threads. A node that is small
// beside the sample becomes a task of its own and grows depth first, so few histograms are alive at
// once however deep the tree. An oblivious tree advances a whole level at a time.
#pragma once

#include <array>
#include <mutex>
#include <span>
#include <vector>

#include "boost/cut_finder.h"
#include "boost/node_histograms.h"
#include "boost/row_cells.h"
#include "boost/row_order.h"
#include "grow/pre_tree.h"

namespace weald {

struct BoostedNode {
  std::span<uint32_t> rows;  // of a leaf, only if it holds a quantile or a scale
  std::vector<int64_t> sums;
  size_t depth = 0;
  ParentSlot slot = kNoParent;
  int64_t* histogram = nullptr;       // none if there was no room to keep it
  std::vector<Moments> moments = {};  // from RowCells::moments, if some column has many levels
};

struct BoostedGrowth {
  PreTree pre_tree;
  std::vector<BoostedNode> leaves;
  // For each split, what its sides weigh: in an oblivious tree, over the whole level.
  std::vector<std::array<double, 2>> side_weights;
};

class BoostGrower {
 public:
  BoostGrower(const BinnedRows& binned, const Objective& objective, const Observations& data,
              const BoostOptions& options, const RowCells& cells, HistogramBuilder& builder,
              size_t threads);

  // The result lasts until the next call.
  const BoostedGrowth& grow(RandomKey key, Crew& crew);

 private:
  using Nodes = std::vector<BoostedNode>;

  void choose_columns(RandomKey key);
  bool may_split(const BoostedNode& node) const;
  void grow_binary(BoostedNode root, Crew& crew);
  void grow_subtree(BoostedNode top, Crew& alone);
  // Returns the children that may split in turn.
  Nodes split(std::span<BoostedNode> nodes, Crew& crew);
  Nodes open_children(std::span<BoostedNode> parents, Nodes children, Crew& crew);
  std::vector<Cut> search(std::span<BoostedNode> nodes, CutGains* carried, Crew& crew);
  Cut search_level(std::span<BoostedNode> nodes, Crew& crew);
  std::vector<int64_t> sum_left(const BoostedNode& node, const Router& router,
                                std::span<const uint32_t> lefts) const;
  std::array<BoostedNode, 2> record_split(const BoostedNode& node, const Division& division,
                                          const RowOrder::Parting& parting);
  void record_leaf(BoostedNode node, const Crew& crew);
  void weigh_level(size_t splits);

  const BinnedRows& binned_;
  const BoostOptions& options_;
  const RowCells& cells_;
  const Units& units_;
  size_t lanes_;
  bool leaves_need_rows_;
  std::vector<double> signals_;  // for LevelRanker
  RowOrder order_;
  NodeHistograms histograms_;
  std::vector<CutFinder> finders_;  // for each thread
  std::vector<uint32_t> columns_;   // of this tree, ascending
  BoostedNode whole_;               // an oblivious tree's root, with a histogram of its own
  std::mutex growth_mutex_;
  BoostedGrowth growth_;
};

}  // namespace weald
