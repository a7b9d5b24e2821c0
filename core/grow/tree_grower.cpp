#include "grow/tree_grower.h"

#include <algorithm>

#include "grow/graft.h"
#include "grow/prune.h"

namespace weald {
namespace {

// The bucketed search of many nodes, one on each thread.
class BucketedProposer final : public Proposer {
 public:
  BucketedProposer(std::deque<DepthFirstGrower>& workers, size_t candidates, Job& job)
      : workers_(workers), candidates_(candidates), job_(job) {}

  TreeScale begin_tree(NodeRows root, double typical_weight) override {
    std::vector<TreeScale> scales(workers_.size());
    job_.parallel_for(workers_.size(), root.size, [&](size_t i, size_t /*worker*/) {
      scales[i] = workers_[i].begin_tree(root, typical_weight);
    });
    return scales[0];
  }
  void propose(std::span<OpenNode> nodes, std::span<Proposal> proposals) override {
    size_t rows = 0;
    for (const OpenNode& node : nodes) rows += node.rows.size;
    job_.parallel_for(nodes.size(), rows * candidates_ / 2, [&](size_t i, size_t worker) {
      workers_[worker].propose(nodes[i], proposals[i]);
    });
  }
  void divided(NodeRows /*node*/) override {}

 private:
  std::deque<DepthFirstGrower>& workers_;
  size_t candidates_;
  Job& job_;
};

}  // namespace

TreeGrower::TreeGrower(const SplitInputs& inputs, const TreeOptions& options,
                       std::unique_ptr<Proposer> proposer, Job& job)
    : frame_(inputs.frame),
      options_(options),
      job_(job),
      root_(inputs.target),
      proposer_(std::move(proposer)) {
  if (proposer_) return;
  for (size_t i = 0; i < job.workers(frame_.rows()); ++i)
    workers_.emplace_back(inputs, options, job);
  proposer_ = std::make_unique<BucketedProposer>(workers_, options.split.draw.most, job);
}

void TreeGrower::follow(const WantedRows& wanted) {
  if (LeafLitter::applies(frame_, options_, wanted))
    litter_ = std::make_unique<LeafLitter>(*proposer_, frame_, options_, wanted);
}

const Growth& TreeGrower::grow(RandomKey tree, const std::vector<uint32_t>& counts,
                               const LossWeights& weights) {
  const OpenNode root{.rows = root_.list(counts, weights.real()),
                      .key = tree.derive(Purpose::kRoot)};
  growth_.clear(root.rows.size, !options_.split.directions.empty());
  Proposer& proposer = litter_ ? *litter_ : *proposer_;
  growth_.pre_tree.scale = proposer.begin_tree(root.rows, weights.typical);
  LevelGrower levels(options_, proposer, job_);
  if (litter_) {
    levels.grow_by_level(root, 0, growth_);
  } else if (options_.most_leaves < root.rows.size) {
    collapse(levels.grow_best_first(root, growth_));
  } else if (workers_.size() == 1) {
    workers_[0].grow(root, growth_);
  } else {
    // Several subtrees for each thread even out their sizes.
    grow_subtrees(levels.grow_by_level(
        root, workers_.empty() ? 0 : root.rows.size / (4 * workers_.size()), growth_));
  }
  if (options_.pruning_alpha > 0) collapse(weak_splits(growth_.pre_tree, options_.pruning_alpha));
  return growth_;
}

void TreeGrower::grow_subtrees(std::vector<PendingNode> tops) {
  std::ranges::sort(tops, std::greater(),
                    [](const PendingNode& top) { return top.node.rows.size; });
  std::vector<Growth> parts(tops.size());
  job_.parallel_for(tops.size(), [&](size_t i, size_t worker) {
    parts[i].clear(tops[i].node.rows.size, growth_.constrained);
    workers_[worker].grow(tops[i].node, parts[i]);
  });
  size_t splits = growth_.pre_tree.splits.size();
  for (const Growth& part : parts) splits += part.pre_tree.splits.size();
  growth_.pre_tree.splits.reserve(splits);
  for (size_t i = 0; i < tops.size(); ++i)
    graft(parts[i], {}, frame_, store(), growth_, tops[i].slot);
}

void TreeGrower::collapse(const std::vector<bool>& splits) {
  Growth pruned;
  pruned.clear(growth_.frontier.rows(), growth_.constrained);
  pruned.pre_tree.scale = growth_.pre_tree.scale;
  graft(growth_, splits, frame_, store(), pruned, kNoParent);
  growth_ = std::move(pruned);
}

}  // namespace weald
