// The Splitter of one instruction set.
#pragma once

#include <utility>
#include <vector>

#include "split/partition.h"
#include "split/tree_rules.h"

WEALD_KERNELS_BEGIN

class BucketedSplitter final : public Splitter {
 public:
  BucketedSplitter(const SplitInputs& inputs, const Job& job)
      : frame_(inputs.frame),
        job_(job),
        random_cuts_(inputs.options.random_cuts),
        rules_(inputs, false),
        rounder_(inputs.target, inputs.options.criterion.needs_counts),
        drawer_(frame_, inputs.options.draw, !random_cuts_),
        scratch_(frame_, inputs.options.category_smoothing) {
    for (const auto& [feature, levels] : frame_.schema().categories) {
      if (is_tested(frame_.column(feature), inputs.options.category_smoothing))
        drawer_.put_on_trial(feature);
    }
  }

  TreeScale begin_tree(NodeRows root, double typical_weight) override {
    const TreeScale scale = rules_.begin_tree(root, typical_weight, rounder_, cells_);
    rules_.begin_tree(scratch_, nullptr);
    return scale;
  }

  size_t find(OpenNode& node, RankSplit& split, std::vector<uint32_t>& levels) override {
    if (!rules_.prepare(node, rounder_, cells_)) return 0;
    SearchContext context{.frame = frame_,
                          .job = job_,
                          .cells = cells_,
                          .node = node.rows,
                          .key = node.key,
                          .random_cuts = random_cuts_,
                          .best = {}};
    Trial trial{.splitter = *this, .context = context};
    drawer_.rewind(node.knowledge);
    Candidates candidates =
        drawer_.draw(node.key, node.rows, rules_.candidates_wanted(node), trial);
    node.knowledge = drawer_.knowledge();
    if (context.best.gain != kNoGain) {
      // The searches of numbers leave a tie to what they find there, so they must start afresh.
      const BestCut tried = std::exchange(context.best, {});
      rules_.criterion().search(context, {std::exchange(candidates.numeric, {}), {}}, scratch_);
      context.best.offer(tried.gain, tried.candidate, tried.cut);
    }
    rules_.criterion().search(context, candidates, scratch_);
    const double gain = rules_.judge(node, cells_, context.best);
    if (gain < 0) return 0;
    partitioner_.mark(context, node.rows.ranks(frame_, context.best.candidate.feature),
                      scratch_.tables.levels(), split, levels);
    split.gain = gain;
    return partitioner_.left_rows();
  }

  const uint8_t* marks() const override { return partitioner_.marks(); }
  void divide(NodeRows node, bool left_stays, NodeRows moved) override {
    partitioner_.divide(node, left_stays, moved);
  }

 private:
  // Searches each predictor that may be declined as soon as it is drawn.
  struct Trial {
    WEALD_INLINE bool may_pass(size_t feature) const {
      return !splitter.scratch_.tables.declines_unseen(feature, context.node.size);
    }
    WEALD_INLINE Verdict judge(const Candidate& candidate) {
      if (!std::exchange(has_noise, true)) splitter.rules_.measure(splitter.cells_);
      splitter.rules_.criterion().search(context, {.numeric = {}, .categorical = {&candidate, 1}},
                                         splitter.scratch_);
      return std::exchange(context.verdict, Verdict::kPassed);
    }

    BucketedSplitter& splitter;
    SearchContext& context;
    bool has_noise = false;
  };

  const Frame& frame_;
  const Job& job_;
  bool random_cuts_;
  TreeRules rules_;
  Rounder rounder_;
  CandidateDrawer drawer_;
  SearchScratch scratch_;
  Partitioner partitioner_;
  NodeCells cells_;
};

WEALD_KERNELS_END
