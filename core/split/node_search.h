// Turns each criterion of criteria.h into plain functions, which pick for each node the leanest
// kernels that suit its cells.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "split/boundary_search.h"
#include "split/bucket_search.h"
#include "split/criteria.h"
#include "split/random_search.h"
#include "split/splitter.h"
#include "split/table_search.h"

WEALD_KERNELS_BEGIN

struct SearchScratch {
  SearchScratch(const Frame& frame, double smoothing) : tables(frame, smoothing) {}

  SortScratch sorted;
  BucketScratch buckets;
  TableSearch tables;
};

template <template <bool> class Criterion>
class NodeSearch {
 public:
  // For a dense frame.
  static void search(SearchContext& context, const Candidates& candidates, SearchScratch& scratch) {
    with_sums(context.cells, [&]<class Sums>() {
      if constexpr (ScoresRows<Criterion>) {
        sort_and_search<Sums::kOne>(context, candidates.numeric, scratch);
        sort_and_search<Sums::kOne>(context, candidates.categorical, scratch);
      } else {
        if (!candidates.numeric.empty()) search_numeric<Sums>(context, candidates.numeric, scratch);
        scratch.tables.search_categorical<Criterion, Sums>(context, candidates.categorical);
      }
    });
  }

  static void search_list(SearchContext& context, Candidate candidate, const RankList& list,
                          SearchScratch& scratch) {
    with_sums(context.cells, [&]<class Sums>() {
      scratch.tables.search_list<Criterion, Sums::kOne>(context, candidate, list);
    });
  }

  static void search_sums(SearchContext& context, Candidate candidate, const LevelSums& sums,
                          SearchScratch& scratch) {
    if constexpr (!ScoresRows<Criterion>) {
      with_sums(context.cells, [&]<class Sums>() {
        scratch.tables.search_sums<Criterion, Sums::kOne>(context, candidate, sums);
      });
    }
  }

  static double decrease(const NodeCells& cells, double gain) {
    return with_sums(cells,
                     [&]<class Sums>() { return Criterion<Sums::kOne>(cells).decrease(gain); });
  }
  static double impurity(const NodeCells& cells) { return Criterion<false>(cells).impurity(); }

 private:
  template <class Use>
  WEALD_INLINE static auto with_sums(const NodeCells& cells, const Use& use) {
    using Traits = Criterion<false>;
    if constexpr (!Traits::kClassificationNames.empty()) {
      if constexpr (Traits::kTwoClassesAreOneChannel) {
        if (cells.classes && cells.one_channel()) return use.template operator()<ClassSums<true>>();
      }
      if (cells.classes || Traits::kRegressionNames.empty())
        return use.template operator()<ClassSums<false>>();
    }
    if constexpr (Traits::kRegressionNames.empty()) {
      __builtin_unreachable();
    } else {
      return cells.one_channel() ? use.template operator()<ResponseSums<true>>()
                                 : use.template operator()<ResponseSums<false>>();
    }
  }

  template <class Sums>
  static void search_numeric(SearchContext& context, std::span<const Candidate> candidates,
                             SearchScratch& scratch) {
    const NodeCells& cells = context.cells;
    if (context.random_cuts)
      return search_random_cuts<Criterion, Sums>(context, candidates, scratch.sorted);
    if constexpr (Criterion<false>::kConvex && std::is_same_v<Sums, ClassSums<Sums::kOne>>) {
      using Boundaries = BoundarySearch<Criterion, Sums::kOne>;
      if (Boundaries::serves(context, candidates.size()))
        return Boundaries::search(context, candidates, scratch.sorted);
    }
    // A sort costs the same however few of its lanes are in use.
    if (cells.size > std::min(kSortRows, 64 * candidates.size()) ||
        context.frame.top_rank() >= kSortKeys) {
      return BucketSearch<Criterion, Sums>(context, scratch.buckets).search(candidates);
    }
    if constexpr (std::is_same_v<Sums, ClassSums<false>> &&
                  requires { typename Criterion<false>::Tally; }) {
      if (cells.outputs == 1 && cells.weight < kTallyWeight && cells.directions == nullptr) {
        return search_sorted<TallySweeper<Criterion>>(context, candidates, scratch.sorted);
      }
    }
    using RowSums = std::conditional_t<Sums::kOne, ResponseSums<true>, Sums>;
    search_sorted<EdgeSweeper<Criterion, RowSums>>(context, candidates, scratch.sorted);
  }

  template <bool kOne>
  static void sort_and_search(SearchContext& context, std::span<const Candidate> candidates,
                              SearchScratch& scratch) {
    for (const Candidate candidate : candidates) {
      if (candidate.missing_left()) continue;  // a list is searched both ways
      scratch.tables.sort_and_search<Criterion, kOne>(context, candidate);
    }
  }
};

// Impurities and their decreases are weighted, summed over outputs, and on the cells' scale.
struct CriterionEntry {
  CriterionTraits traits;
  int response_power;
  void (*prepare)(NodeRows, NodeCells&);
  void (*search)(SearchContext&, const Candidates&, SearchScratch&);
  void (*search_list)(SearchContext&, Candidate, const RankList&, SearchScratch&);
  // For criteria of sums only.
  void (*search_sums)(SearchContext&, Candidate, const LevelSums&, SearchScratch&);
  double (*decrease)(const NodeCells&, double gain);
  double (*impurity)(const NodeCells&);
};

template <template <bool> class Criterion>
void add_entries(bool classifies, std::vector<CriterionEntry>& entries) {
  using Traits = Criterion<false>;
  using Search = NodeSearch<Criterion>;
  using Names = std::span<const char* const>;
  for (const char* name :
       classifies ? Names(Traits::kClassificationNames) : Names(Traits::kRegressionNames)) {
    entries.push_back({.traits = {.name = name,
                                  .median_leaves = Traits::kMedianLeaves,
                                  .needs_counts = Traits::kNeedsCounts},
                       .response_power = classifies ? 0 : Traits::kResponsePower,
                       .prepare = Traits::prepare,
                       .search = Search::search,
                       .search_list = Search::search_list,
                       .search_sums = Search::search_sums,
                       .decrease = Search::decrease,
                       .impurity = Search::impurity});
  }
}

template <template <bool> class... Each>
std::vector<CriterionEntry> list_criteria(CriterionList<Each...> /*list*/, bool classifies) {
  std::vector<CriterionEntry> entries;
  (add_entries<Each>(classifies, entries), ...);
  return entries;
}

WEALD_KERNELS_END
