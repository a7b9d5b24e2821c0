// The seams between a cluster's workers and the vector kernels. A worker holds some of the
// predictors or some of the rows, so each of these does a part of what a Proposer does.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "split/node_cells.h"
#include "split/splitter.h"

namespace weald {

// How good a proposal is. The greater gain wins, and then the lesser order.
struct Bid {
  double gain;     // on the node's own scale
  uint32_t order;  // as in Candidate
};

// Those of the predictors that vary in a node and are not dismissed.
struct Places {
  std::vector<uint32_t> all;  // ascending
  size_t declined_first = 0;  // how many come before the first that passed
};

// The restaged search, where the predictors that other workers hold have empty columns. A
// predictor's place is its position in the node's FeatureOrder, and node i looks only at places
// below ends[i].
class PartialProposer : public Proposer {
 public:
  static std::unique_ptr<PartialProposer> create(const SplitInputs& inputs, const RunColumns& runs,
                                                 Job& job);

  // Appends to each node's places, until these predictors alone would meet its CandidateQuota.
  virtual void list_varying(std::span<OpenNode> nodes, std::span<const uint32_t> ends,
                            std::span<Places> places) = 0;
  // As propose, and sets the bid of each node that gets a split.
  virtual void bid(std::span<OpenNode> nodes, std::span<const uint32_t> ends,
                   std::span<Proposal> proposals, std::span<Bid> bids) = 0;
};

// The search of histograms. It reads no cell of the frame.
class SumSearch {
 public:
  static std::unique_ptr<SumSearch> create(const SplitInputs& inputs, const Job& job);
  virtual ~SumSearch() = default;

  virtual TreeScale begin_tree(NodeRows root, double typical_weight) = 0;
  // Rounds the node's rows, or returns false if it is pure. The root's cells may be asked for
  // before begin_tree, to find its sums.
  virtual bool prepare(const OpenNode& node, NodeCells& cells) = 0;
  // Of a predictor that varies in the node.
  virtual Verdict judge(const OpenNode& node, const NodeCells& cells, const LevelSums& sums) = 0;
  // The candidates are in the order drawn. Sets the split and its levels, or returns
  // false if the node is a leaf. The rows' own cells are not read.
  virtual bool choose(const OpenNode& node, const NodeCells& cells,
                      std::span<const LevelSums> candidates, Proposal& proposal) = 0;
};

}  // namespace weald
