// Searches one predictor from the sums of its levels, or of its distinct values. This serves every
// categorical predictor, the restaged search, and criteria that score rows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "split/few_levels.h"
#include "split/few_rows.h"
#include "split/level_order.h"
#include "split/random_cut.h"
#include "split/table_scan.h"

WEALD_KERNELS_BEGIN

class TableSearch {
 public:
  TableSearch(const Frame& frame, double smoothing)
      : means_(frame, smoothing), level_order_(frame, means_) {}

  LevelMeans& means() { return means_; }
  // After a categorical candidate has won: the node's levels, of which the first best.cut go left.
  std::span<const uint32_t> levels() const { return levels_; }

  // Whether this node, and so every node below it, declines a tested predictor unseen.
  WEALD_INLINE bool declines_unseen(size_t feature, size_t rows) {
    return rows < ChanceTest::kLeastUntrustedRows && !means_.trust(feature).trusted();
  }

  // For a dense frame, and no candidate that is declined unseen.
  template <template <bool> class Criterion, class Sums>
  void search_categorical(SearchContext& context, std::span<const Candidate> candidates) {
    const NodeCells& cells = context.cells;
    if constexpr (Sums::kOne) {
      // FewLevelsSearch is quicker for several candidates at once.
      if (cells.size <= kFewRows && candidates.size() == 1 && cells.least_rows == 1 &&
          !context.random_cuts && !cells.folded) {
        return cells.size <= kFewRows / 2
                   ? search_few_rows<Criterion<true>, kFewRows / 2>(context, candidates[0])
                   : search_few_rows<Criterion<true>, kFewRows>(context, candidates[0]);
      }
    }
    std::array<Candidate, kLanes> few{};
    size_t count = 0;
    for (const Candidate& candidate : candidates) {
      if (Sums::kOne && !context.random_cuts &&
          FewLevelsSearch::serves(context.frame.column(candidate.feature), context.cells)) {
        few[count++] = candidate;
      } else if (folds(context, candidate)) {
        sort_and_search<Criterion, Sums::kOne>(context, candidate);
      } else {
        context.job.throw_if_cancelled();
        table_.fill(context.frame, candidate.feature, context.node, context.cells);
        search_levels<Criterion, Sums::kOne>(context, candidate);
      }
      if constexpr (Sums::kOne) {
        if (count == kLanes || (count > 0 && &candidate == &candidates.back())) {
          few_levels_.search<Criterion, Sums>(context, {few.data(), std::exchange(count, 0)},
                                              means_, levels_);
        }
      }
    }
  }

  // The candidate must vary. Missing rows are tried on both sides.
  template <template <bool> class Criterion, bool kOne>
  void search_list(SearchContext& context, Candidate candidate, const RankList& list) {
    // A number's table needs no order, so folding it changes no split.
    const bool is_long = !context.frame.column(candidate.feature).categorical &&
                         list.entries.size() * context.cells.channels > kMostUnfolded;
    table_.fill(list, context.cells,
                folds(context, candidate) || (is_long && context.cells.folded));
    search_table<Criterion, kOne>(context, candidate);
  }

  // The same, for a dense frame.
  template <template <bool> class Criterion, bool kOne>
  void sort_and_search(SearchContext& context, Candidate candidate) {
    context.job.throw_if_cancelled();
    const NodeRows node = context.node;
    const RankView ranks = node.ranks(context.frame, candidate.feature);
    entries_.resize(node.size);
    for (uint32_t i = 0; i < node.size; ++i) entries_[i] = {i, ranks[node.rows[i]]};
    std::ranges::sort(entries_, {}, &RankEntry::rank);
    search_list<Criterion, kOne>(context, candidate, {.entries = entries_});
  }

  // The same, from sums that were added up elsewhere.
  template <template <bool> class Criterion, bool kOne>
  void search_sums(SearchContext& context, Candidate candidate, const LevelSums& sums) {
    table_.fill(sums, context.cells, folds(context, candidate));
    search_table<Criterion, kOne>(context, candidate);
  }

 private:
  static constexpr size_t kMostUnfolded = size_t{1} << 16;  // sums; more would leave the L2 cache

  WEALD_INLINE static bool folds(const SearchContext& context, Candidate candidate) {
    return context.cells.folded && has_many_levels(context.frame.column(candidate.feature));
  }

  template <class Criterion, size_t kRows>
  void search_few_rows(SearchContext& context, Candidate candidate) {
    FewRowsSearch<kRows>(context, candidate.feature)
        .template search<Criterion>(context, candidate, means_, levels_);
  }

  template <template <bool> class Criterion, bool kOne>
  WEALD_INLINE void search_table(SearchContext& context, Candidate candidate) {
    if (context.frame.column(candidate.feature).categorical) {
      search_levels<Criterion, kOne>(context, candidate);
    } else {
      search_values<Criterion, kOne>(context, candidate);
    }
  }

  template <template <bool> class Criterion, bool kOne>
  void search_values(SearchContext& context, Candidate candidate) {
    const FrameColumn& column = context.frame.column(candidate.feature);
    const size_t size = table_.size();
    const uint32_t* ranks = table_.levels();
    const bool any_missing = ranks[size - 1] == column.missing;
    // Entry 0 is for the missing level when it goes first.
    while (in_order_.size() <= size)
      in_order_.push_back(static_cast<uint32_t>(in_order_.size() - 1));
    in_order_[0] = static_cast<uint32_t>(size - 1);
    const auto scan = [&](bool missing_left, size_t first, size_t last, double drawn) {
      const TableCuts cuts{.order = {&in_order_[missing_left ? 0 : 1], size},
                           .first = first,
                           .last = last,
                           .subsets = false,
                           .direction = context.cells.direction(candidate.feature)};
      const BestStep found = scan_.best<Criterion, kOne>(context.cells, table_, cuts, context.job);
      if (found.gain == kNoGain) return;
      const Candidate own{candidate.feature, candidate.order + (missing_left ? 1 : 0)};
      const uint32_t key = keys_of(ranks[cuts.order[found.step - 1]], moved_rank(column, own),
                                   key_bump(column, own));
      if (context.best.offer(found.gain, own, key)) context.best.drawn = drawn;
    };
    if (context.random_cuts) {
      RandomCut cut;
      cut.draw(column, RandomCut::key_for(context.key, candidate.feature), ranks[0],
               ranks[size - (any_missing ? 2 : 1)], any_missing);
      cut.find_rank(column);
      const size_t step =
          (std::upper_bound(ranks, ranks + size, cut.rank) - ranks) + (cut.missing_left ? 1 : 0);
      scan(cut.missing_left, step, step, cut.threshold);
      return;
    }
    scan(false, 1, size - 1, BestCut().drawn);
    if (any_missing) scan(true, 1, size - 1, BestCut().drawn);
  }

  template <template <bool> class Criterion, bool kOne>
  void search_levels(SearchContext& context, Candidate candidate) {
    const NodeCells& cells = context.cells;
    const NodeCells& ordering = table_.folded() ? *cells.folded : cells;
    const double share = means_.tests(candidate.feature)
                             ? level_order_.test(candidate.feature, table_, ordering)
                             : 1;
    if (share == 0) {
      context.verdict =
          means_.trust(candidate.feature).trusted() ? Verdict::kDeclined : Verdict::kDismissed;
      return;
    }
    TableCuts cuts{
        .order = {}, .first = 1, .last = table_.size() - 1, .subsets = false, .direction = 0};
    if (context.random_cuts && means_.tests(candidate.feature)) {
      // A random subset of many levels would average their signal away.
      cuts.order = level_order_.by_mean(candidate.feature, table_, ordering);
      cuts.first = cuts.last =
          1 + RandomCut::key_for(context.key, candidate.feature).below(table_.size() - 1, 0);
    } else if (context.random_cuts) {
      cuts.first = cuts.last = draw_subset(RandomCut::key_for(context.key, candidate.feature));
      cuts.order = drawn_order_;
    } else if (!kOne && !ScoresRows<Criterion> && !cells.one_channel() &&
               table_.size() <= kMostSubsetLevels) {
      cuts.order = level_order_.by_level(table_);
      cuts.subsets = true;
      cuts.last = (size_t{1} << (table_.size() - 1)) - 1;
    } else {
      cuts.order = level_order_.by_mean(candidate.feature, table_, ordering);
    }
    const BestStep found = scan_.best<Criterion, kOne>(cells, table_, cuts, context.job);
    if (found.gain == kNoGain) return;
    const double gain = share == 1 ? found.gain
                                   : net_of_chance(found.gain, Criterion<kOne>(cells).no_split(),
                                                   share, cells.size);
    if (!context.best.offer(gain, candidate, 0)) return;

    levels_.resize(cuts.order.size());
    for (size_t i = 0; i < levels_.size(); ++i) levels_[i] = table_.levels()[cuts.order[i]];
    uint32_t left = cuts.subsets ? 0 : static_cast<uint32_t>(found.step);
    for (size_t bits = cuts.subsets ? subset_at(found.step) : 0; bits != 0; bits &= bits - 1) {
      std::swap(levels_[left++], levels_[std::countr_zero(bits)]);
    }
    context.best.cut = left;
  }

  // Each level tosses a coin, again if all agree. Those that go left come first; returns how many.
  size_t draw_subset(RandomKey key) {
    drawn_order_.resize(table_.size());
    for (uint64_t toss = 0;; ++toss) {
      size_t left = 0;
      size_t right = table_.size();
      for (uint32_t i = 0; i < table_.size(); ++i) {
        drawn_order_[(key.branch(toss).bits(table_.levels()[i]) & 1) != 0 ? left++ : --right] = i;
      }
      if (left > 0 && left < table_.size()) return left;
    }
  }

  LevelMeans means_;
  FewLevelsSearch few_levels_;
  LevelTable table_;
  LevelOrder level_order_;
  TableScan scan_;
  std::vector<RankEntry> entries_;
  std::vector<uint32_t> in_order_;
  std::vector<uint32_t> drawn_order_;
  std::vector<uint32_t> levels_;
};

WEALD_KERNELS_END
