#include "grow/level_grower.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <queue>
#include <utility>

namespace weald {
namespace {

// A stable partition in place that touches no neighbour. Sparse data sends nearly all rows one way,
// so eight that go left together move together.
void divide(NodeRows node, const uint8_t* marks, uint32_t* spare) {
  uint32_t* spare_counts = spare + node.size;
  size_t left = 0;
  for (size_t first = 0; first < node.size; first += 8) {
    const unsigned bits = marks[first / 8];
    if (bits == 0xff && first + 8 <= node.size) {
      std::memmove(node.rows + left, node.rows + first, 8 * sizeof(uint32_t));
      std::memmove(node.counts + left, node.counts + first, 8 * sizeof(uint32_t));
      left += 8;
      continue;
    }
    for (size_t i = first; i < std::min(first + 8, node.size); ++i) {
      node.rows[left] = spare[i - left] = node.rows[i];
      node.counts[left] = spare_counts[i - left] = node.counts[i];
      left += (bits >> (i - first)) & 1;
    }
  }
  std::copy_n(spare, node.size - left, node.rows + left);
  std::copy_n(spare_counts, node.size - left, node.counts + left);
}

}  // namespace

void Level::open(std::span<const PendingNode> nodes, Growth& growth) {
  nodes_.clear();
  slots_.clear();
  rows_ = 0;
  for (const auto& [node, slot] : nodes) {
    if (may_split(options_, node)) {
      nodes_.push_back(node);
      slots_.push_back(slot);
      rows_ += node.rows.size;
    } else {
      growth.add_leaf(slot, RowSet(node.rows), node.bounds);
    }
  }
  proposals_.resize(std::max(proposals_.size(), nodes_.size()));
}

std::vector<PendingNode> Level::apply(Growth& growth,
                                      const std::function<void(NodeRows)>& divided) {
  spares_.resize(std::max(spares_.size(), job_.workers(nodes_.size())));
  job_.parallel_for(nodes_.size(), rows_, [&](size_t i, size_t worker) {
    if (proposals_[i].left_rows == 0) return;
    divide(nodes_[i].rows, proposals_[i].marks.data(),
           spares_[worker].reserve(2 * nodes_[i].rows.size));
    divided(nodes_[i].rows);
  });

  std::vector<PendingNode> children;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const OpenNode& node = nodes_[i];
    const auto& [left_rows, split, levels, marks] = proposals_[i];
    if (left_rows == 0) {
      growth.add_leaf(slots_[i], RowSet(node.rows), node.bounds);
      continue;
    }
    const ParentSlot slot =
        growth.add_split(slots_[i], split, growth.pre_tree.levels.size(), node.bounds);
    growth.pre_tree.levels.insert(growth.pre_tree.levels.end(), levels.begin(), levels.end());
    OpenNode left = child_of(node, split, 0, 0, left_rows);
    OpenNode right = child_of(node, split, 1, left_rows, node.rows.size - left_rows);
    narrow_bounds(options_.split, split, left, right);
    children.push_back({left, slot});
    children.push_back({right, slot + 1});
  }
  return children;
}

std::vector<PendingNode> LevelGrower::expand(std::span<const PendingNode> nodes, Growth& growth) {
  level_.open(nodes, growth);
  proposer_.propose(level_.nodes(), level_.proposals());
  return level_.apply(growth, [&](NodeRows node) { proposer_.divided(node); });
}

std::vector<PendingNode> LevelGrower::grow_by_level(const OpenNode& root, size_t handed_rows,
                                                    Growth& growth) {
  std::vector<PendingNode> handed;
  for (std::vector<PendingNode> level{{root, kNoParent}}; !level.empty();) {
    std::vector<PendingNode> next;
    for (std::span<const PendingNode> rest = level; !rest.empty();) {
      const size_t count = std::min(proposer_.most_nodes(), rest.size());
      for (const PendingNode& child :
           expand(std::exchange(rest, rest.subspan(count)).first(count), growth)) {
        (child.node.rows.size <= handed_rows ? handed : next).push_back(child);
      }
    }
    level = std::move(next);
  }
  return handed;
}

std::vector<bool> LevelGrower::grow_best_first(const OpenNode& root, Growth& growth) {
  // A split, as its two children. Ties go to the one found first.
  using Found = std::array<PendingNode, 2>;
  const auto later = [](const Found& a, const Found& b) {
    return a[0].node.parent_gain != b[0].node.parent_gain
               ? a[0].node.parent_gain < b[0].node.parent_gain
               : a[0].slot > b[0].slot;
  };
  std::priority_queue<Found, std::vector<Found>, decltype(later)> waiting(later);
  std::vector<PendingNode> fresh{{root, kNoParent}};
  for (size_t leaves = 1; leaves < options_.most_leaves && !fresh.empty(); ++leaves) {
    const std::vector<PendingNode> children = expand(fresh, growth);
    for (size_t i = 0; i < children.size(); i += 2) waiting.push({children[i], children[i + 1]});
    fresh.clear();
    if (waiting.empty()) break;
    fresh.assign(waiting.top().begin(), waiting.top().end());
    waiting.pop();
  }
  std::vector<bool> collapsed(growth.pre_tree.splits.size());
  for (; !waiting.empty(); waiting.pop()) {
    collapsed[waiting.top()[0].slot / 2] = true;
    fresh.insert(fresh.end(), waiting.top().begin(), waiting.top().end());
  }
  for (const auto& [node, slot] : fresh) growth.add_leaf(slot, RowSet(node.rows), node.bounds);
  return collapsed;
}

}  // namespace weald
