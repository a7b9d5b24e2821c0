// LeafLitter: grows only the branches that some given rows go down, and leaves every other node as
// a leaf. A node's split depends only on its own rows and key, so those rows end in the very leaves
// that they would reach in the whole tree.
#pragma once

#include <functional>
#include <vector>

#include "grow/options.h"

namespace weald {

// The only rows that will be sent down the trees.
struct WantedRows {
  size_t count;
  // NaN if it is missing. A category is its level, or -1 if it has none.
  std::function<double(size_t row, size_t column)> value;
};

// Passes on to another proposer only the nodes that hold wanted rows.
class LeafLitter final : public Proposer {
 public:
  LeafLitter(Proposer& search, const Frame& frame, const TreeOptions& options,
             const WantedRows& wanted);

  // Limits on leaves and pruning compare branches, and many rows would reach most of them anyway.
  static bool applies(const Frame& frame, const TreeOptions& options, const WantedRows& wanted);

  TreeScale begin_tree(NodeRows root, double typical_weight) override;
  size_t most_nodes() const override { return search_.most_nodes(); }
  void propose(std::span<OpenNode> nodes, std::span<Proposal> proposals) override;
  void divided(NodeRows node) override { search_.divided(node); }

 private:
  // The wanted rows in one node: a stretch of `order_`.
  struct Followers {
    uint32_t first = 0;
    uint32_t end = 0;
    bool need_all = false;  // every branch below must be grown
  };

  Followers& followers(const uint32_t* node_rows) { return by_start_[node_rows - root_rows_]; }
  void pass_down(NodeRows node, const Proposal& proposal);

  Proposer& search_;
  const Frame& frame_;
  const TreeOptions& options_;
  const WantedRows& wanted_;
  const uint32_t* root_rows_ = nullptr;
  std::vector<uint32_t> order_;
  Buffer<Followers> by_start_;  // of the open node whose rows start at each place in the root's
  std::vector<OpenNode> chosen_;
  std::vector<size_t> places_;  // of those among all the nodes
  std::vector<Proposal> found_;
};

}  // namespace weald
