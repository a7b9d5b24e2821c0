// The restaged search, for one instruction set. Each predictor keeps the bag in rank order, so a
// split is one scan. Nodes ask for predictors in rounds, until each has enough that vary; a round
// restages the columns in parallel, and then scans in parallel over predictor x node.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "split/partial_search.h"
#include "split/partition.h"
#include "split/row_lister.h"
#include "split/staged_columns.h"
#include "split/tree_rules.h"

WEALD_KERNELS_BEGIN

class RestagedProposer final : public PartialProposer {
 public:
  RestagedProposer(const SplitInputs& inputs, const RunColumns& runs, Job& job)
      : inputs_(inputs),
        runs_(runs),
        job_(job),
        rules_(inputs, true),
        staged_(inputs.frame, runs),
        cells_(kMostNodes) {
    for (size_t i = 0; i < job.workers(inputs.frame.columns() * kMostNodes); ++i)
      workers_.emplace_back(inputs);
  }

  TreeScale begin_tree(NodeRows root, double typical_weight) override {
    staged_.begin_tree(root);
    const TreeScale scale = rules_.begin_tree(root, typical_weight, workers_[0].rounder, cells_[0]);
    for (Worker& worker : workers_) rules_.begin_tree(worker.scratch, &runs_);
    return scale;
  }

  void divided(NodeRows node) override { staged_.update_positions(node); }

  void propose(std::span<OpenNode> nodes, std::span<Proposal> proposals) override {
    search_all(nodes, {.proposals = proposals});
  }
  void list_varying(std::span<OpenNode> nodes, std::span<const uint32_t> ends,
                    std::span<Places> places) override {
    search_all(nodes, {.ends = ends, .places = places});
  }
  void bid(std::span<OpenNode> nodes, std::span<const uint32_t> ends, std::span<Proposal> proposals,
           std::span<Bid> bids) override {
    search_all(nodes, {.proposals = proposals, .bids = bids, .ends = ends});
  }

 private:
  static constexpr size_t kMostNodes = 1024;  // searched together
  static constexpr size_t kMostAsks = 1024;   // by one node in one round
  static constexpr size_t kRowCost = 16;      // roughly, in list entries

  static constexpr size_t kAhead = 4;  // asks to prefetch

  struct Worker {
    explicit Worker(const SplitInputs& inputs)
        : rounder(inputs.target, inputs.options.criterion.needs_counts),
          scratch(inputs.frame, inputs.options.category_smoothing) {}

    Rounder rounder;
    SearchScratch scratch;
    RowLister lister;
    Partitioner partitioner;
    Buffer<RankEntry> spare;
    std::vector<uint32_t> positions;
  };

  // Each is by node, or empty. With `places`, only what may be declined is scanned.
  struct Request {
    std::span<Proposal> proposals = {};
    std::span<Bid> bids = {};
    std::span<const uint32_t> ends = {};
    std::span<Places> places = {};
  };

  struct Search {
    const OpenNode* node;
    size_t index;  // in the request
    uint32_t end;  // of the places to look at
    NodeCells* cells = nullptr;
    bool has_cells = false;
    CandidateQuota quota = {};
    BestCut best = {};
    RankList winner = {};
    // Only for a node that reads the columns.
    std::optional<FeatureStream> stream = {};
    FeatureStream::Batch batch = {};
    uint32_t drawn = 0;
  };

  struct Ask {
    uint32_t feature;
    uint32_t search;
    uint32_t place;
    RankList list = {};
    BestCut best = {};
    Verdict verdict = Verdict::kDismissed;  // as is a predictor that does not vary
  };

  void search_all(std::span<OpenNode> nodes, const Request& request) {
    request_ = request;
    for (size_t first = 0; first < nodes.size(); first += kMostNodes) {
      const size_t size = std::min(kMostNodes, nodes.size() - first);
      const size_t rows = start_searches(nodes.subspan(first, size), first);
      job_.parallel_for(size, rows * kRowCost,
                        [&](size_t i, size_t worker) { prepare(searches_[i], workers_[worker]); });
      while (ask_round()) answer_round();
      job_.parallel_for(size, rows, [&](size_t i, size_t worker) {
        if (searches_[i].stream) conclude(searches_[i], workers_[worker]);
      });
    }
  }

  bool scans() const { return request_.places.empty(); }

  // Larger nodes get earlier cells, so that only a few of these ever grow large.
  size_t start_searches(std::span<OpenNode> nodes, size_t first) {
    searches_.clear();
    std::vector<std::pair<size_t, size_t>> sizes;
    size_t rows = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      searches_.push_back({.node = &nodes[i],
                           .index = first + i,
                           .end = request_.ends.empty() ? UINT32_MAX : request_.ends[first + i]});
      sizes.emplace_back(nodes[i].rows.size, i);
      rows += nodes[i].rows.size;
    }
    std::sort(sizes.rbegin(), sizes.rend());
    for (size_t i = 0; i < sizes.size(); ++i) searches_[sizes[i].second].cells = &cells_[i];
    return rows;
  }

  SearchContext context_of(const Search& search) const {
    return {.frame = inputs_.frame,
            .job = job_,
            .cells = *search.cells,
            .node = search.node->rows,
            .key = search.node->key,
            .random_cuts = inputs_.options.random_cuts,
            .best = {}};
  }

  // Compares rough costs, in cycles. Either way finds the same split.
  bool lists_by_row(size_t rows, size_t wanted) const {
    if (!runs_.has_rows() || !inputs_.options.draw.is_plain()) return false;
    const auto columns = static_cast<double>(inputs_.frame.columns());
    const double held =
        static_cast<double>(runs_.entries() * rows) / static_cast<double>(inputs_.frame.rows());
    const double share =
        std::min(1.0, static_cast<double>(wanted) * (held + columns) / (held * columns + 1));
    return held < 0x1p30 &&
           held * (3 + (40 * share)) <
               columns * share * (300 + (static_cast<double>(runs_.entries()) / columns));
  }

  void prepare(Search& search, Worker& worker) {
    const OpenNode& node = *search.node;
    if (scans()) request_.proposals[search.index].left_rows = 0;
    if (search.end == 0) return;
    search.has_cells =
        (scans() || rules_.tests()) && rules_.prepare(node, worker.rounder, *search.cells);
    if (scans() && !search.has_cells) return;
    if (search.has_cells) rules_.measure(*search.cells);
    const size_t wanted = search.quota.wanted = rules_.candidates_wanted(node);
    FeatureStream stream(node.key, static_cast<uint32_t>(inputs_.frame.columns()),
                         inputs_.options.draw);
    if (!lists_by_row(node.rows.size, wanted)) {
      search.stream = std::move(stream);
      return;
    }
    SearchContext context = context_of(search);
    worker.lister.for_each(
        inputs_.frame, runs_, node.rows, stream.order(), wanted, search.end,
        [&](uint32_t feature, uint32_t place, const RankList& list) {
          const Verdict verdict = scan(search, context, {feature, 2 * place}, list, worker);
          if (context.best.gain != kNoGain && context.best.candidate.feature == feature)
            search.winner = list;
          return count(search, place, verdict);
        });
    search.best = context.best;
    conclude(search, worker);
  }

  WEALD_INLINE Verdict scan(const Search& search, SearchContext& context, Candidate candidate,
                            const RankList& list, Worker& worker) const {
    if (search.has_cells && (scans() || worker.scratch.tables.means().tests(candidate.feature)))
      rules_.criterion().search_list(context, candidate, list, worker.scratch);
    return std::exchange(context.verdict, Verdict::kPassed);
  }

  // A node's places must come in order. Returns whether this one counts as a candidate.
  WEALD_INLINE bool count(Search& search, uint32_t place, Verdict verdict) const {
    const bool counts = search.quota.take(verdict);
    if (!scans() && verdict != Verdict::kDismissed) {
      request_.places[search.index].all.push_back(place);
      request_.places[search.index].declined_first += search.quota.any_passed ? 0 : 1;
    }
    return counts;
  }

  // Returns false once no node asks for more.
  bool ask_round() {
    asks_.clear();
    // Empty columns may be other workers', or may all share one slot.
    const bool skips_empty = !request_.ends.empty() || runs_.columns.slots();
    for (uint32_t i = 0; i < searches_.size(); ++i) {
      Search& search = searches_[i];
      for (size_t asked = 0; search.stream && asked < std::min(search.quota.wanted, kMostAsks);) {
        if (search.drawn == search.end) break;
        if (search.drawn % FeatureStream::kBatch == 0 && !search.stream->next(search.batch)) break;
        const uint32_t feature = search.batch[search.drawn++ % FeatureStream::kBatch];
        if (feature >= inputs_.frame.columns()) continue;
        if (skips_empty && runs_.columns[feature].size == 0) continue;
        asks_.push_back({.feature = feature, .search = i, .place = search.drawn - 1});
        ++asked;
      }
    }
    return !asks_.empty();
  }

  void answer_round() {
    by_feature_.resize(asks_.size());
    size_t work = 0;
    for (size_t i = 0; i < asks_.size(); ++i) {
      by_feature_[i] = (uint64_t{asks_[i].feature} << 32) | i;
      work += kRowCost + std::min<size_t>(searches_[asks_[i].search].node->rows.size,
                                          runs_.columns[asks_[i].feature].size);
    }
    std::ranges::sort(by_feature_);
    const auto ask_at = [&](size_t i) -> Ask& {
      return asks_[static_cast<uint32_t>(by_feature_[i])];
    };
    const bool alone = !job_.uses_threads(asks_.size(), work);
    job_.parallel_for(asks_.size(), work, [&](size_t first, size_t worker) {
      if (first + (2 * kAhead) < asks_.size())
        staged_.prefetch(by_feature_[first + (2 * kAhead)] >> 32, by_feature_[first + kAhead] >> 32,
                         alone);
      const uint32_t feature = ask_at(first).feature;
      if (first > 0 && ask_at(first - 1).feature == feature) return;
      std::vector<uint32_t>& positions = workers_[worker].positions;
      positions.clear();
      for (size_t i = first; i < asks_.size() && ask_at(i).feature == feature; ++i) {
        const NodeRows& rows = searches_[ask_at(i).search].node->rows;
        if (positions.empty() || positions.back() != staged_.position_of(rows))
          positions.push_back(staged_.position_of(rows));
        positions.push_back(positions.back() + static_cast<uint32_t>(rows.size));
      }
      staged_.restage(feature, positions, workers_[worker].spare);
      for (size_t i = first; i < asks_.size() && ask_at(i).feature == feature; ++i) {
        ask_at(i).list = staged_.list(feature, searches_[ask_at(i).search].node->rows);
      }
    });
    job_.parallel_for(asks_.size(), work, [&](size_t i, size_t worker) {
      if (i + kAhead < asks_.size())
        __builtin_prefetch(&inputs_.frame.column(asks_[i + kAhead].feature).missing);
      Ask& ask = asks_[i];
      const Search& search = searches_[ask.search];
      if (!ask.list.varies(search.node->rows.size)) return;
      SearchContext context = context_of(search);
      ask.verdict = scan(search, context, {ask.feature, 2 * ask.place}, ask.list, workers_[worker]);
      ask.best = context.best;
    });
    for (const Ask& ask : asks_) {
      Search& search = searches_[ask.search];
      count(search, ask.place, ask.verdict);
      if (ask.best.gain <= search.best.gain) continue;
      search.best = ask.best;
      search.winner = ask.list;
    }
  }

  void conclude(Search& search, Worker& worker) {
    if (!scans()) return;
    const double gain = rules_.judge(*search.node, *search.cells, search.best);
    if (gain < 0) return;
    const Candidate candidate = search.best.candidate;
    SearchContext context = context_of(search);
    // The winner's levels are found again, rather than kept for every candidate.
    if (inputs_.frame.column(candidate.feature).categorical) {
      rules_.criterion().search_list(context, candidate, search.winner, worker.scratch);
    }
    context.best = search.best;
    if (!request_.bids.empty())
      request_.bids[search.index] = {.gain = search.best.gain, .order = candidate.order};
    Proposal& proposal = request_.proposals[search.index];
    proposal.levels.clear();
    worker.partitioner.mark(context, search.winner, worker.scratch.tables.levels(), proposal.split,
                            proposal.levels);
    proposal.split.gain = gain;
    proposal.left_rows = worker.partitioner.left_rows();
    proposal.marks.assign(worker.partitioner.marks(),
                          worker.partitioner.marks() + ((context.node.size + 7) / 8));
  }

  SplitInputs inputs_;
  const RunColumns& runs_;
  Job& job_;
  TreeRules rules_;
  StagedColumns staged_;
  std::deque<Worker> workers_;
  std::vector<NodeCells> cells_;
  Request request_;
  std::vector<Search> searches_;
  std::vector<Ask> asks_;
  std::vector<uint64_t> by_feature_;  // a predictor above the number of an ask
};

WEALD_KERNELS_END
