#include "cluster/cluster_column_search.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "cluster/cluster_splits.h"
#include "grow/thresholds.h"
#include "sampling/feature_order.h"
#include "split/partial_search.h"

namespace weald::cluster {
namespace {

class ColumnSearch final : public JointSearch {
 public:
  ColumnSearch(const Recipe& recipe, const ColumnPart& part, size_t entries, Network& network,
               Job& job)
      : recipe_(recipe),
        part_(part),
        entries_(entries),
        positions_(FeatureOrder::positions(recipe.frame.columns())),
        network_(network),
        job_(job) {}

  size_t tree_bytes() const override {
    constexpr size_t kRowBytes = 96;
    constexpr size_t kFixedBytes = size_t{1} << 20;
    return kFixedBytes + (sizeof(RankEntry) * entries_ / network_.size()) +
           (kRowBytes * recipe_.frame.rows()) + (32 * recipe_.frame.columns());
  }

  void begin(GrowingTrees& trees) override {
    while (proposers_.size() < trees.size()) {
      proposers_.push_back(PartialProposer::create(
          {recipe_.frame, recipe_.target, recipe_.options.split}, part_.runs(), job_));
    }
    for (size_t slot = 0; slot < trees.size(); ++slot) {
      trees[slot].growth.pre_tree.scale =
          proposers_[slot]->begin_tree(trees[slot].root.rows, recipe_.sampling.loss.typical);
    }
  }

  void propose(GrowingTrees& trees) override {
    nodes_.clear();
    proposals_.clear();
    for (GrowingTree& tree : trees) {
      for (OpenNode& node : tree.level.nodes()) nodes_.push_back(&node);
      for (Proposal& proposal : tree.level.proposals()) proposals_.push_back(&proposal);
    }
    ends_.assign(nodes_.size(), positions_);
    if (recipe_.options.split.draw.most < recipe_.frame.columns()) agree_on_candidates(trees);
    bids_.resize(nodes_.size());
    for_each_tree(trees, [&](PartialProposer& proposer, Level& level, const auto& own) {
      proposer.bid(level.nodes(), own(ends_), level.proposals(), own(bids_));
    });
    share_splits(name_winners());
  }

  void divided(size_t slot, NodeRows node) override { proposers_[slot]->divided(node); }

 private:
  // Calls visit(proposer, level, own), where own(list) is the tree's stretch of a list by node.
  template <class Visit>
  void for_each_tree(GrowingTrees& trees, const Visit& visit) {
    for (size_t slot = 0, first = 0; slot < trees.size(); ++slot) {
      const size_t count = trees[slot].level.nodes().size();
      visit(*proposers_[slot], trees[slot].level,
            [&](auto& list) { return std::span(list).subspan(first, count); });
      first += count;
    }
  }

  // A node's candidates are the first predictors of its order that vary, on whichever worker. Each
  // lists its own up to a horizon, which widens until the referee has counted enough. A node leaves
  // its end in `knowledge`, as a guess for its children.
  void agree_on_candidates(GrowingTrees& trees) {
    const size_t wanted = recipe_.options.split.draw.most;
    const auto within = [&](size_t place) { return std::min<size_t>(place, positions_); };
    std::vector<uint32_t> horizons(nodes_.size());
    std::vector<size_t> open;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i]->rows.size == 2) continue;  // the first that varies wins
      const size_t guess =
          std::max(nodes_[i]->knowledge, (wanted + 1) * positions_ / recipe_.frame.columns());
      horizons[i] = within(guess + (guess / 4));
      open.push_back(i);
    }
    places_.resize(std::max(places_.size(), nodes_.size()));
    while (!open.empty()) {
      for (const size_t i : open) {
        places_[i].all.clear();
        places_[i].declined_first = 0;
      }
      for_each_tree(trees, [&](PartialProposer& proposer, Level& level, const auto& own) {
        proposer.list_varying(level.nodes(), own(horizons), own(places_));
      });
      Mail verdicts = count_places(open, wanted);
      std::erase_if(open, [&](size_t i) {
        const size_t end = verdicts[network_.keeper(i)].whole(horizons[i]);
        const bool settled = end > 0 || horizons[i] == positions_;
        if (end > 0) ends_[i] = end;
        nodes_[i]->knowledge = ends_[i];
        horizons[i] = settled ? 0 : within(2 * size_t{horizons[i]});
        return settled;
      });
      verdicts.finish();
    }
  }

  // For each open node, its referee sends the place after the last candidate, or 0 if more are
  // needed.
  Mail count_places(const std::vector<size_t>& open, size_t wanted) {
    std::vector<Outbox> lists(network_.size());
    for (const size_t i : open) {
      lists[network_.keeper(i)].rising(places_[i].all);
      lists[network_.keeper(i)].whole(places_[i].declined_first);
    }
    Mail mail = network_.exchange(std::move(lists));
    Outbox verdicts;
    std::vector<uint32_t> all;
    for (const size_t i : open) {
      if (!network_.keeps(i)) continue;
      all.clear();
      uint32_t first_passed = positions_;
      for (Inbox& in : mail.inboxes) {
        const size_t start = all.size();
        in.rising(positions_, all);
        const size_t passed = start + in.whole(all.size() - start);
        if (passed < all.size()) first_passed = std::min(first_passed, all[passed]);
      }
      std::ranges::sort(all);
      const bool enough = all.size() >= wanted && first_passed < positions_;
      verdicts.whole(enough ? std::max(all[wanted - 1], first_passed) + 1 : 0);
    }
    mail.finish();
    return network_.broadcast(verdicts);
  }

  // By node: the worker with the best split, or the number of workers if there is none.
  std::vector<size_t> name_winners() {
    constexpr double kNoBid = -std::numeric_limits<double>::infinity();
    std::vector<Outbox> bids(network_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Bid bid = proposals_[i]->left_rows > 0 ? bids_[i] : Bid{.gain = kNoBid, .order = 0};
      bids[network_.keeper(i)].fixed(bid.gain);
      bids[network_.keeper(i)].fixed(bid.order);
    }
    Mail mail = network_.exchange(std::move(bids));
    Outbox named;
    for (size_t i = network_.rank(); i < nodes_.size(); i += network_.size()) {
      Bid best{.gain = kNoBid, .order = 0};
      size_t winner = network_.size();
      for (size_t worker = 0; worker < network_.size(); ++worker) {
        const Bid bid{.gain = mail[worker].fixed<double>(),
                      .order = mail[worker].fixed<uint32_t>()};
        if (bid.gain > best.gain || (bid.gain == best.gain && bid.order < best.order)) {
          best = bid;
          winner = worker;
        }
      }
      named.whole(winner);
    }
    mail.finish();
    mail = network_.broadcast(named);
    std::vector<size_t> winners(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i)
      winners[i] = mail[network_.keeper(i)].whole(network_.size());
    mail.finish();
    return winners;
  }

  // Only the winner has the values either side of the cut, so it works out the threshold.
  void share_splits(const std::vector<size_t>& winners) {
    Outbox out;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (winners[i] != network_.rank()) continue;
      auto& [left_rows, split, levels, marks] = *proposals_[i];
      expect(left_rows > 0, "the winner made no bid");
      split.drawn = threshold_of(recipe_.frame, recipe_.options, split);
      write_split(out, recipe_.frame, Cut::kThreshold, split, levels.data());
      out.marks(marks.data(), nodes_[i]->rows.size);
    }
    Mail mail = network_.broadcast(out);
    for (size_t i = 0; i < nodes_.size(); ++i) {
      auto& [left_rows, split, levels, marks] = *proposals_[i];
      left_rows = 0;
      if (winners[i] == network_.size()) continue;
      levels.clear();
      split = read_split(mail[winners[i]], recipe_.frame, Cut::kThreshold, levels);
      left_rows = mail[winners[i]].marks(nodes_[i]->rows.size, marks);
      expect(left_rows > 0 && left_rows < nodes_[i]->rows.size, "a split has an empty child");
    }
    mail.finish();
  }

  const Recipe& recipe_;
  const ColumnPart& part_;
  size_t entries_;
  uint32_t positions_;  // in a node's order of predictors
  Network& network_;
  Job& job_;
  std::vector<std::unique_ptr<PartialProposer>> proposers_;  // for each growing tree

  // By node, over all the trees' levels.
  std::vector<OpenNode*> nodes_;
  std::vector<Proposal*> proposals_;
  std::vector<uint32_t> ends_;
  std::vector<Places> places_;
  std::vector<Bid> bids_;
};

}  // namespace

std::unique_ptr<JointSearch> search_by_column(const Recipe& recipe, const ColumnPart& part,
                                              size_t entries, Network& network, Job& job) {
  return std::make_unique<ColumnSearch>(recipe, part, entries, network, job);
}

}  // namespace weald::cluster
