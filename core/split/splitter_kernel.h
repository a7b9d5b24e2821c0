// The Splitter of one instruction set. Include it in one source file for each.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "split/bucket_search.h"
#include "split/categorical_search.h"
#include "split/criteria.h"
#include "split/partition.h"
#include "split/rounding.h"
#include "split/splitter.h"

WEALD_KERNELS_BEGIN

struct SearchScratch {
  SortScratch sorted;
  BucketScratch buckets;
  CategoricalSearch categorical;
};

// Picks, for each node, the leanest kernels that suit its cells.
template <template <bool> class Criterion>
class NodeSearch {
 public:
  // Returns the fall in weighted impurity, on the cells' scale.
  static double run(SearchContext& context, const Candidates& candidates, SearchScratch& scratch) {
    const NodeCells& cells = context.cells;
    if constexpr (!Criterion<false>::kRegressionNames.empty()) {
      if (!cells.classes) {
        return cells.one_channel() ? run_with<ResponseSums<true>>(context, candidates, scratch)
                                   : run_with<ResponseSums<false>>(context, candidates, scratch);
      }
    }
    if constexpr (Criterion<false>::kTwoClassesAreOneChannel) {
      if (cells.one_channel()) return run_with<ClassSums<true>>(context, candidates, scratch);
    }
    if constexpr (!Criterion<false>::kClassificationNames.empty()) {
      return run_with<ClassSums<false>>(context, candidates, scratch);
    }
    return 0;
  }

 private:
  template <class Sums>
  static double run_with(SearchContext& context, const Candidates& candidates,
                         SearchScratch& scratch) {
    // A sort costs the same however few of its lanes are in use.
    const size_t most_sorted = std::min(kSortRows, 64 * candidates.numeric.size());
    if (context.node.size <= most_sorted && context.frame.top_rank() < kSortKeys) {
      sort<Sums>(context, candidates.numeric, scratch.sorted);
    } else if (!candidates.numeric.empty()) {
      BucketSearch<Criterion, Sums>(context, scratch.buckets).search(candidates.numeric);
    }
    scratch.categorical.search<Criterion, Sums>(context, candidates.categorical);
    return Criterion<Sums::kOne>(context.cells).decrease(context.best.gain);
  }

  template <class Sums>
  static void sort(SearchContext& context, std::span<const Candidate> candidates,
                   SortScratch& scratch) {
    if constexpr (Sums::kOne) {
      search_sorted<EdgeSweeper<Criterion, ResponseSums<true>>>(context, candidates, scratch);
    } else {
      if constexpr (std::is_same_v<Sums, ClassSums<false>> &&
                    requires { typename Criterion<false>::Tally; }) {
        if (context.cells.outputs == 1 && context.cells.weight < kTallyWeight) {
          return search_sorted<TallySweeper<Criterion>>(context, candidates, scratch);
        }
      }
      search_sorted<EdgeSweeper<Criterion, Sums>>(context, candidates, scratch);
    }
  }
};

struct CriterionEntry {
  std::string name;
  double (*search)(SearchContext&, const Candidates&, SearchScratch&);
  int response_power;
};

template <template <bool> class... Each>
std::vector<CriterionEntry> list_criteria(CriterionList<Each...> /*list*/, bool classifies) {
  std::vector<CriterionEntry> entries;
  const auto add = [&](const auto& names, decltype(CriterionEntry::search) search, int power) {
    for (const char* name : names) entries.push_back({name, search, power});
  };
  ((classifies
        ? add(Each<false>::kClassificationNames, NodeSearch<Each>::run, 0)
        : add(Each<false>::kRegressionNames, NodeSearch<Each>::run, Each<false>::kResponsePower)),
   ...);
  return entries;
}

class SplitterKernel final : public Splitter {
 public:
  SplitterKernel(const Frame& frame, const Target& target, const SplitOptions& options,
                 const Job& job)
      : frame_(frame),
        options_(options),
        job_(job),
        rounder_(target),
        drawer_(frame, options.max_features),
        scratch_{.sorted = {}, .buckets = {}, .categorical = {frame, options.category_smoothing}} {
    for (const CriterionEntry& entry : list_criteria(Criteria{}, target.outputs.classifies())) {
      if (entry.name == options.criterion) criterion_ = entry;
    }
  }

  int begin_tree(NodeRows root, double typical_weight) override {
    const bool smooths = options_.category_smoothing > 0 && !frame_.schema().categories.empty();
    NodeCells& cells = smooths ? root_cells_ : cells_;
    if (!rounder_.round(root, cells)) return 0;
    if (smooths) {
      root_rows_.assign(root.rows, root.rows + root.size);
      scratch_.categorical.means().begin_tree({root_rows_.data(), nullptr, root.size, root.store},
                                              cells, typical_weight);
    }
    root_weight_ = cells.weight;
    root_weight_exponent_ = cells.weight_exponent;
    // Gains are scaled as if the responses spanned about 1, so that they neither overflow nor
    // vanish.
    gain_exponent_ =
        criterion_.response_power * (exponent_above(cells.top) - cells.response_exponent);
    least_gain_ = scaled(options_.least_decrease, -gain_exponent_) * (1 - 0x1p-40);
    return gain_exponent_;
  }

  size_t find(NodeRows node, RandomKey key, size_t& knowledge, RankSplit& split,
              std::vector<uint32_t>& levels) override {
    if (!rounder_.round(node, cells_)) return 0;
    const int to_root = root_weight_exponent_ - cells_.weight_exponent;
    cells_.least_rows = options_.least_leaf_rows;
    if (options_.least_leaf_share > 0) {
      cells_.least_weight = scaled(options_.least_leaf_share * root_weight_, -to_root);
    }
    drawer_.rewind(knowledge);
    // Two rows can be split in one way only, so the first candidate wins the tie.
    const Candidates candidates =
        drawer_.draw(key, node, node.size == 2 ? 1 : options_.max_features);
    knowledge = drawer_.knowledge();

    SearchContext context{.frame = frame_, .job = job_, .cells = cells_, .node = node, .best = {}};
    const double decrease = criterion_.search(context, candidates, scratch_);
    if (context.best.gain == kNoGain) return 0;
    const int exponent =
        to_root - (criterion_.response_power * cells_.response_exponent) - gain_exponent_;
    const double gain = scaled(
        larger(decrease, 0.0) / (root_weight_ * static_cast<double>(cells_.outputs)), exponent);
    if (gain < least_gain_) return 0;

    split = frame_.column(context.best.candidate.feature).categorical
                ? partitioner_.mark_categorical(context, scratch_.categorical.levels(), levels)
                : partitioner_.mark_numeric(context);
    split.gain = gain;
    return partitioner_.left_rows();
  }

  void divide(NodeRows node, bool left_stays, NodeRows moved) override {
    partitioner_.divide(node, left_stays, moved);
  }

 private:
  const Frame& frame_;
  const SplitOptions& options_;
  const Job& job_;
  CriterionEntry criterion_{};
  Rounder rounder_;
  CandidateDrawer drawer_;
  SearchScratch scratch_;
  Partitioner partitioner_;
  NodeCells cells_;

  NodeCells root_cells_;  // kept only to smooth categories
  std::vector<uint32_t> root_rows_;
  double root_weight_ = 1;
  int root_weight_exponent_ = 0;
  int gain_exponent_ = 0;
  double least_gain_ = 0;
};

WEALD_KERNELS_END
