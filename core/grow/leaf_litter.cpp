#include "grow/leaf_litter.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "grow/node_values.h"
#include "grow/thresholds.h"

namespace weald {
namespace {

// With fewer training rows than this for each wanted row, growing depth first is faster.
constexpr size_t kLeastRowsEach = 32;

// Where a value goes, unless the node never saw its like.
Side side_of_value(const Proposal& proposal, bool categorical, double threshold, double value) {
  if (std::isnan(value)) return proposal.split.missing;
  if (!categorical) return value > threshold ? Side::kRight : Side::kLeft;
  const auto place = std::ranges::find(proposal.levels, value);
  if (place == proposal.levels.end()) return Side::kUnseen;
  return place - proposal.levels.begin() < proposal.split.left ? Side::kLeft : Side::kRight;
}

// The left on a tie. A finished tree weighs a child by adding up its leaves, and real weights round
// as they are added, so if they nearly tie there is no telling without every leaf.
Side heavier_side(NodeRows node, const Proposal& proposal) {
  const RowSet rows(node);
  std::array<double, 2> weights{};
  for (size_t i = 0; i < node.size; ++i)
    weights[(proposal.marks[i / 8] >> (i % 8)) & 1] += rows.weight_at(i);
  const auto [right, left] = weights;
  if (node.store->weights != nullptr && std::abs(right - left) <= 0x1p-20 * (right + left))
    return Side::kUnseen;
  return right > left ? Side::kRight : Side::kLeft;
}

}  // namespace

LeafLitter::LeafLitter(Proposer& search, const Frame& frame, const TreeOptions& options,
                       const WantedRows& wanted)
    : search_(search),
      frame_(frame),
      options_(options),
      wanted_(wanted),
      order_(wanted.count),
      by_start_(frame.rows()) {
  std::iota(order_.begin(), order_.end(), 0);
}

bool LeafLitter::applies(const Frame& frame, const TreeOptions& options, const WantedRows& wanted) {
  return options.most_leaves >= frame.rows() && options.pruning_alpha == 0 &&
         wanted.count <= frame.rows() / kLeastRowsEach;
}

TreeScale LeafLitter::begin_tree(NodeRows root, double typical_weight) {
  root_rows_ = root.rows;
  followers(root.rows) = {.end = static_cast<uint32_t>(wanted_.count)};
  return search_.begin_tree(root, typical_weight);
}

void LeafLitter::propose(std::span<OpenNode> nodes, std::span<Proposal> proposals) {
  chosen_.clear();
  places_.clear();
  for (size_t i = 0; i < nodes.size(); ++i) {
    proposals[i].left_rows = 0;
    const Followers& own = followers(nodes[i].rows.rows);
    if (own.first == own.end && !own.need_all) continue;
    chosen_.push_back(nodes[i]);
    places_.push_back(i);
  }
  if (chosen_.empty()) return;
  found_.resize(std::max(found_.size(), chosen_.size()));
  search_.propose(chosen_, std::span(found_).first(chosen_.size()));
  for (size_t i = 0; i < chosen_.size(); ++i) {
    if (found_[i].left_rows > 0) pass_down(chosen_[i].rows, found_[i]);
    std::swap(proposals[places_[i]], found_[i]);
  }
}

void LeafLitter::pass_down(NodeRows node, const Proposal& proposal) {
  const uint32_t feature = proposal.split.feature;
  const double threshold = threshold_of(frame_, options_, proposal.split);
  std::optional<Side> heavier;
  const auto goes_left = [&](uint32_t row) {
    const Side side = side_of_value(proposal, frame_.column(feature).categorical, threshold,
                                    wanted_.value(row, feature));
    if (side != Side::kUnseen) return side == Side::kLeft;
    if (!heavier) heavier = heavier_side(node, proposal);
    return heavier == Side::kLeft;
  };
  const Followers own = followers(node.rows);
  const auto middle = static_cast<uint32_t>(
      std::partition(order_.begin() + own.first, order_.begin() + own.end, goes_left) -
      order_.begin());
  const bool need_all = own.need_all || heavier == Side::kUnseen;
  followers(node.rows) = {.first = own.first, .end = middle, .need_all = need_all};
  followers(node.rows + proposal.left_rows) = {
      .first = middle, .end = own.end, .need_all = need_all};
}

}  // namespace weald
