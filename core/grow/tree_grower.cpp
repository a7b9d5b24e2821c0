#include "grow/tree_grower.h"

#include <algorithm>
#include <numeric>

#include "grow/graft.h"
#include "grow/prune.h"
#include "support/error.h"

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

std::vector<uint32_t> order_by_class(const Target& target) {
  std::vector<uint32_t> order(target.rows);
  std::iota(order.begin(), order.end(), 0);
  if (!target.outputs.classifies()) return order;
  const std::span classes(target.classes(0), target.rows);
  std::vector<uint32_t> next(target.outputs.classes[0].size());
  for (const uint32_t column : classes) ++next[column];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  for (uint32_t row = 0; row < classes.size(); ++row) order[next[classes[row]]++] = row;
  return order;
}

}  // namespace

TreeGrower::TreeGrower(const SplitInputs& inputs, const TreeOptions& options,
                       std::unique_ptr<Proposer> proposer, Job& job)
    : frame_(inputs.frame),
      options_(options),
      job_(job),
      whole_{.by_row = nullptr,
             .responses = inputs.target.values.empty() ? nullptr : inputs.target.values.data(),
             .classes = inputs.target.columns.empty() ? nullptr : inputs.target.columns.data(),
             .stride = inputs.target.rows,
             .weights = nullptr,
             .originals = nullptr},
      row_order_(order_by_class(inputs.target)),
      rows_(frame_.rows() + kRowPadding),
      counts_(frame_.rows() + kRowPadding),
      proposer_(std::move(proposer)) {
  if (proposer_) return;
  for (size_t i = 0; i < job.workers(frame_.rows()); ++i)
    workers_.emplace_back(inputs, options, job);
  proposer_ = std::make_unique<BucketedProposer>(workers_, options.split.draw.most, job);
}

NodeRows TreeGrower::list_rows(const std::vector<uint32_t>& counts) {
  NodeRows root{.rows = rows_.data(), .counts = counts_.data(), .size = 0, .store = &whole_};
  for (const uint32_t row : row_order_) {
    const uint32_t count = root.counts[root.size] = counts[row];
    root.rows[root.size] = row;
    root.size += static_cast<size_t>(count > 0);
  }
  if (root.size == 0) refuse("a tree drew only rows of weight zero");
  std::fill_n(root.rows + root.size, kRowPadding, 0);
  std::fill_n(root.counts + root.size, kRowPadding, 0);
  return root;
}

const Growth& TreeGrower::grow(RandomKey tree, const std::vector<uint32_t>& counts,
                               const LossWeights& weights) {
  whole_.weights = weights.real();
  const OpenNode root{.rows = list_rows(counts), .key = tree.derive(Purpose::kRoot)};
  growth_.clear(root.rows.size, !options_.split.directions.empty());
  growth_.pre_tree.scale = proposer_->begin_tree(root.rows, weights.typical);
  LevelGrower levels(options_, *proposer_, job_);
  if (options_.most_leaves < root.rows.size) {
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
    graft(parts[i], {}, frame_, whole_, growth_, tops[i].slot);
}

void TreeGrower::collapse(const std::vector<bool>& splits) {
  Growth pruned;
  pruned.clear(growth_.frontier.rows(), growth_.constrained);
  pruned.pre_tree.scale = growth_.pre_tree.scale;
  graft(growth_, splits, frame_, whole_, pruned, kNoParent);
  growth_ = std::move(pruned);
}

}  // namespace weald
