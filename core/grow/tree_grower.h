// Grows one tree at a time from its bag, with whichever search, order and threads suit it. None of
// those choices changes the tree.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "grow/depth_first.h"
#include "grow/leaf_litter.h"
#include "grow/level_grower.h"
#include "grow/root_rows.h"
#include "grow/row_weights.h"

namespace weald {

class TreeGrower {
 public:
  // The search is bucketed if `proposer` is null. One tree may use all of the job's threads.
  TreeGrower(const SplitInputs& inputs, const TreeOptions& options,
             std::unique_ptr<Proposer> proposer, Job& job);

  // From now on, grows only the branches that those rows go down, where that is possible.
  void follow(const WantedRows& wanted);

  // `counts` has an entry for each row of the frame. The results last until the next call.
  const Growth& grow(RandomKey tree, const std::vector<uint32_t>& counts,
                     const LossWeights& weights);
  const RowStore& store() const { return root_.store(); }

 private:
  void grow_subtrees(std::vector<PendingNode> tops);
  void collapse(const std::vector<bool>& splits);

  const Frame& frame_;
  const TreeOptions& options_;
  Job& job_;
  RootRows root_;
  std::deque<DepthFirstGrower> workers_;  // none unless the search is bucketed
  std::unique_ptr<Proposer> proposer_;
  std::unique_ptr<LeafLitter> litter_;  // around the proposer, if only some branches are grown
  Growth growth_;
};

}  // namespace weald
