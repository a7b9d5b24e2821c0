// The SumSearch of one instruction set.
#pragma once

#include <vector>

#include "split/partial_search.h"
#include "split/partition.h"
#include "split/tree_rules.h"

WEALD_KERNELS_BEGIN

class SummedSearch final : public SumSearch {
 public:
  SummedSearch(const SplitInputs& inputs, const Job& job)
      : frame_(inputs.frame),
        job_(job),
        rules_(inputs, false),
        rounder_(inputs.target, inputs.options.criterion.needs_counts),
        scratch_(frame_, inputs.options.category_smoothing) {}

  TreeScale begin_tree(NodeRows root, double typical_weight) override {
    NodeCells spare;
    const TreeScale scale = rules_.begin_tree(root, typical_weight, rounder_, spare);
    rules_.begin_tree(scratch_, nullptr);
    return scale;
  }

  bool prepare(const OpenNode& node, NodeCells& cells) override {
    if (!rules_.prepare(node, rounder_, cells)) return false;
    rules_.measure(cells);
    return true;
  }

  Verdict judge(const OpenNode& node, const NodeCells& cells, const LevelSums& sums) override {
    if (!scratch_.tables.means().tests(sums.feature)) return Verdict::kPassed;
    SearchContext context = context_of(node, cells);
    rules_.criterion().search_sums(context, {sums.feature, 0}, sums, scratch_);
    return context.verdict;
  }

  bool choose(const OpenNode& node, const NodeCells& cells, std::span<const LevelSums> candidates,
              Proposal& proposal) override {
    SearchContext context = context_of(node, cells);
    for (uint32_t i = 0; i < candidates.size(); ++i) {
      rules_.criterion().search_sums(context, {candidates[i].feature, 2 * i}, candidates[i],
                                     scratch_);
    }
    const double gain = rules_.judge(node, cells, context.best);
    if (gain < 0) return false;
    // To describe the split, one row can stand for each of the winner's levels.
    entries_.clear();
    for (const uint32_t level : candidates[context.best.candidate.order / 2].levels)
      entries_.push_back({static_cast<uint32_t>(entries_.size()), level});
    context.node.size = entries_.size();
    proposal.levels.clear();
    partitioner_.mark(context, RankList{.entries = entries_}, scratch_.tables.levels(),
                      proposal.split, proposal.levels);
    proposal.split.gain = gain;
    return true;
  }

 private:
  SearchContext context_of(const OpenNode& node, const NodeCells& cells) const {
    return {.frame = frame_,
            .job = job_,
            .cells = cells,
            .node = node.rows,
            .key = node.key,
            .random_cuts = false,
            .best = {}};
  }

  const Frame& frame_;
  const Job& job_;
  TreeRules rules_;
  Rounder rounder_;
  SearchScratch scratch_;
  Partitioner partitioner_;
  std::vector<RankEntry> entries_;
};

WEALD_KERNELS_END
