#include "cluster/cluster_row_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/cluster_histograms.h"
#include "cluster/cluster_splits.h"
#include "cluster/cluster_subtrees.h"
#include "sampling/feature_stream.h"
#include "split/partial_search.h"

namespace weald::cluster {
namespace {

// One node's search. Every worker walks the node's order of predictors in step.
struct Inquiry {
  // Moves on to the next `count` predictors, or to those that are left.
  void draw(size_t count, const Frame& frame) {
    asked.clear();
    while (asked.size() < count) {
      if (drawn % FeatureStream::kBatch == 0 && !stream.next(batch)) return;
      const uint32_t feature = batch[drawn++ % FeatureStream::kBatch];
      if (feature < frame.columns() && frame.column(feature).top_rank() > 0)
        asked.push_back(feature);
    }
  }

  SumSearch* search;
  const OpenNode* node;
  Proposal* proposal;
  FeatureStream stream;
  size_t wanted;  // how many more candidates
  OwnCells own = {};
  FeatureStream::Batch batch = {};
  size_t drawn = 0;
  std::vector<uint32_t> asked = {};
  std::vector<LevelSums> candidates = {};  // the referee's
  bool splits = false;
};

// A bit for each of the rows: set if it goes left.
std::vector<uint8_t> mark_rows(const Frame& frame, const Proposal& proposal,
                               const std::vector<uint32_t>& rows) {
  const RankSplit& split = proposal.split;
  const FrameColumn& column = frame.column(split.feature);
  std::vector<uint8_t> goes_left(column.top_rank() + size_t{1});
  if (column.categorical) {
    for (const uint32_t level : std::span(proposal.levels).first(split.left)) goes_left[level] = 1;
  } else {
    std::fill_n(goes_left.begin(), split.left + 1, 1);
  }
  if (column.any_missing()) goes_left[column.missing] = split.missing == Side::kLeft ? 1 : 0;
  const RankView ranks{column.ranks, column.width, column.mask};
  std::vector<uint8_t> marks((rows.size() / 8) + 1);
  for (size_t i = 0; i < rows.size(); ++i) marks[i / 8] |= goes_left[ranks[rows[i]]] << (i % 8);
  return marks;
}

class RowSearch final : public JointSearch {
 public:
  RowSearch(const Recipe& recipe, const RowPart& part, Network& network, Job& job)
      : recipe_(recipe), part_(part), network_(network), job_(job), histograms_(part.frame()) {}

  size_t tree_bytes() const override { return (size_t{1} << 18) + (56 * recipe_.target.rows); }

  void begin(GrowingTrees& trees) override {
    while (searches_.size() < trees.size()) {
      searches_.push_back(SumSearch::create(
          {part_.frame(), recipe_.target, recipe_.options.split, &root_sums_.emplace_back()},
          job_));
    }
    if (recipe_.options.split.category_smoothing > 0 && !part_.frame().schema().categories.empty())
      share_root_sums(trees);
    for (size_t slot = 0; slot < trees.size(); ++slot) {
      trees[slot].growth.pre_tree.scale =
          searches_[slot]->begin_tree(trees[slot].root.rows, recipe_.sampling.loss.typical);
    }
  }

  void propose(GrowingTrees& trees) override {
    inquiries_.clear();
    for (size_t slot = 0; slot < trees.size(); ++slot) {
      Level& level = trees[slot].level;
      for (size_t i = 0; i < level.nodes().size(); ++i)
        open(*searches_[slot], level.nodes()[i], level.proposals()[i]);
    }
    // Constant predictors are no candidates, so later rounds ask for more than are wanted.
    for (size_t factor = 1; std::ranges::any_of(inquiries_, &Inquiry::wanted); factor *= 2)
      hear_verdicts(judge(send_histograms(factor)));
    share_marks();
  }

  // A node is handed over once it is a fair share for one worker, unless the levels that are left
  // would take fewer bytes as histograms than its rows do.
  bool hands_over(const GrowingTree& tree, const OpenNode& node) const override {
    const size_t size = node.rows.size;
    if (2 * (network_.size() - 1) * size > tree.root.rows.size - size) return false;
    const size_t levels = std::min<size_t>(recipe_.options.max_depth - node.depth, 31);
    const double histograms = static_cast<double>(std::min(size, (size_t{1} << levels) - 1)) *
                              static_cast<double>(recipe_.options.split.draw.most) *
                              static_cast<double>(network_.size());
    const size_t bin_bytes = 2 + (2 * std::max<size_t>(recipe_.target.outputs.width(), 4));
    return static_cast<double>(size * part_.frame().columns()) <=
           histograms * static_cast<double>(std::min(size, part_.most_bins()) * bin_bytes);
  }

  void finish(size_t slot, GrowingTree& tree) override {
    grow_handed_nodes(recipe_, part_, root_sums_[slot], tree, network_, job_);
  }

 private:
  // Smoothing orders a node's levels with the help of their means in the root.
  void share_root_sums(GrowingTrees& trees) {
    std::vector<OwnCells> roots(trees.size());
    std::vector<std::pair<size_t, uint32_t>> needed;  // a slot and a predictor
    std::vector<Outbox> own(network_.size());
    for (size_t slot = 0; slot < trees.size(); ++slot) {
      root_sums_[slot].clear();
      if (!searches_[slot]->prepare(trees[slot].root, roots[slot].cells)) continue;
      roots[slot].keep_own(trees[slot].root.rows, part_, network_.rank());
      for (const auto& [feature, levels] : part_.frame().schema().categories) {
        histograms_.write_own(own[network_.keeper(needed.size())], feature, roots[slot]);
        needed.emplace_back(slot, feature);
      }
    }
    Mail mail = network_.exchange(std::move(own));
    Outbox added;
    for (size_t i = network_.rank(); i < needed.size(); i += network_.size()) {
      const NodeCells& cells = roots[needed[i].first].cells;
      Histograms::write(added, histograms_.add_up(mail.inboxes, needed[i].second, cells), cells);
    }
    mail.finish();
    mail = network_.broadcast(added);
    for (size_t i = 0; i < needed.size(); ++i) {
      const auto [slot, feature] = needed[i];
      root_sums_[slot].push_back(
          histograms_.add_up({&mail[network_.keeper(i)], 1}, feature, roots[slot].cells));
    }
    mail.finish();
  }

  void open(SumSearch& search, const OpenNode& node, Proposal& proposal) {
    const DrawOptions& draw = recipe_.options.split.draw;
    proposal.left_rows = 0;
    Inquiry inquiry{.search = &search,
                    .node = &node,
                    .proposal = &proposal,
                    .stream = {node.key, static_cast<uint32_t>(part_.frame().columns()), draw},
                    .wanted = draw.most};
    if (!search.prepare(node, inquiry.own.cells)) return;
    inquiry.own.keep_own(node.rows, part_, network_.rank());
    inquiries_.push_back(std::move(inquiry));
  }

  Mail send_histograms(size_t factor) {
    std::vector<Outbox> outboxes(network_.size());
    for (size_t i = 0; i < inquiries_.size(); ++i) {
      Inquiry& inquiry = inquiries_[i];
      inquiry.draw(inquiry.wanted * factor, part_.frame());
      for (const uint32_t feature : inquiry.asked)
        histograms_.write_own(outboxes[network_.keeper(i)], feature, inquiry.own);
    }
    return network_.exchange(std::move(outboxes));
  }

  // For each open node, its referee says how many more candidates it wants; and if none, whether
  // the node splits, and how.
  Mail judge(Mail mail) {
    Outbox verdicts;
    for (size_t i = network_.rank(); i < inquiries_.size(); i += network_.size()) {
      Inquiry& inquiry = inquiries_[i];
      CandidateQuota quota{.wanted = inquiry.wanted, .any_passed = !inquiry.candidates.empty()};
      if (quota.wanted == 0) continue;
      for (const uint32_t feature : inquiry.asked) {
        LevelSums sums = histograms_.add_up(mail.inboxes, feature, inquiry.own.cells);
        if (quota.wanted == 0 || sums.levels.size() < 2) continue;
        const Verdict verdict = inquiry.search->judge(*inquiry.node, inquiry.own.cells, sums);
        quota.take(verdict);
        if (verdict == Verdict::kPassed) inquiry.candidates.push_back(std::move(sums));
      }
      const size_t wanted = is_exhausted(inquiry) ? 0 : quota.wanted;
      verdicts.whole(wanted);
      if (wanted > 0) continue;
      Proposal& proposal = *inquiry.proposal;
      const bool splits = inquiry.search->choose(*inquiry.node, inquiry.own.cells,
                                                 std::exchange(inquiry.candidates, {}), proposal);
      verdicts.whole(splits ? 1 : 0);
      if (splits)
        write_split(verdicts, part_.frame(), Cut::kRanks, proposal.split, proposal.levels.data());
    }
    mail.finish();
    return network_.broadcast(verdicts);
  }

  bool is_exhausted(const Inquiry& inquiry) const {
    return inquiry.drawn == FeatureOrder::positions(part_.frame().columns());
  }

  void hear_verdicts(Mail mail) {
    for (size_t i = 0; i < inquiries_.size(); ++i) {
      Inquiry& inquiry = inquiries_[i];
      Inbox& in = mail[network_.keeper(i)];
      if (inquiry.wanted == 0) continue;
      inquiry.wanted = in.whole(is_exhausted(inquiry) ? 0 : inquiry.wanted);
      inquiry.splits = inquiry.wanted == 0 && in.whole(1) == 1;
      if (!inquiry.splits) continue;
      inquiry.proposal->levels.clear();
      inquiry.proposal->split =
          read_split(in, part_.frame(), Cut::kRanks, inquiry.proposal->levels);
    }
    mail.finish();
  }

  void share_marks() {
    std::erase_if(inquiries_, [](const Inquiry& inquiry) { return !inquiry.splits; });
    Outbox out;
    for (const Inquiry& inquiry : inquiries_) {
      out.marks(mark_rows(part_.frame(), *inquiry.proposal, inquiry.own.rows).data(),
                inquiry.own.rows.size());
    }
    Mail mail = network_.broadcast(out);
    for (const Inquiry& inquiry : inquiries_)
      interleave(mail, inquiry.node->rows, *inquiry.proposal);
    mail.finish();
  }

  // Each worker's marks are for its own rows, in the node's order.
  void interleave(Mail& mail, NodeRows node, Proposal& proposal) {
    std::vector<size_t> next(network_.size());
    for (size_t i = 0; i < node.size; ++i) ++next[part_.holder(node.rows[i])];
    marks_.resize(network_.size());
    for (size_t worker = 0; worker < network_.size(); ++worker)
      proposal.left_rows += mail[worker].marks(std::exchange(next[worker], 0), marks_[worker]);
    expect(proposal.left_rows > 0 && proposal.left_rows < node.size, "a split has an empty child");
    proposal.marks.assign((node.size + 7) / 8, 0);
    for (size_t i = 0; i < node.size; ++i) {
      const size_t worker = part_.holder(node.rows[i]);
      const size_t at = next[worker]++;
      proposal.marks[i / 8] |= ((marks_[worker][at / 8] >> (at % 8)) & 1) << (i % 8);
    }
  }

  const Recipe& recipe_;
  const RowPart& part_;
  Network& network_;
  Job& job_;
  Histograms histograms_;
  std::deque<RootSums> root_sums_;  // these two are for each growing tree
  std::vector<std::unique_ptr<SumSearch>> searches_;
  std::vector<Inquiry> inquiries_;
  std::vector<std::vector<uint8_t>> marks_;  // by worker
};

}  // namespace

std::unique_ptr<JointSearch> search_by_row(const Recipe& recipe, const RowPart& part,
                                           Network& network, Job& job) {
  return std::make_unique<RowSearch>(recipe, part, network, job);
}

}  // namespace weald::cluster
