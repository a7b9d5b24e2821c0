#include "grow/depth_first.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace weald {
namespace {

constexpr size_t kMostOpen = 40;

}  // namespace

DepthFirstGrower::DepthFirstGrower(const Frame& frame, const Target& target, const TreeOptions& options, const Job& job)
    : target_(target), options_(options), job_(job), splitter_(Splitter::create(frame, target, options.split, job)) {}

// Puts the bagged rows at the bottom of the stack, in order of class, and returns their number.
size_t DepthFirstGrower::list_rows(const std::vector<uint32_t>& counts) {
  const size_t size = counts.size() - std::ranges::count(counts, 0U);
  const size_t capacity = (2 * size) + (kMostOpen * kRowPadding);
  uint32_t* rows = rows_.reserve(capacity);
  uint32_t* kept = counts_.reserve(capacity);
  const bool sorts = target_.outputs.classifies();
  uint32_t* unsorted = sorts ? rows + size + kRowPadding : rows;
  for (uint32_t row = 0, next = 0; row < counts.size(); ++row) {
    unsorted[next] = row;
    next += static_cast<uint32_t>(counts[row] > 0);
  }
  if (sorts) {
    const uint32_t* classes = target_.classes(0);
    std::vector<uint32_t> next(target_.outputs.classes[0].size());
    for (size_t i = 0; i < size; ++i) ++next[classes[unsorted[i]]];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (size_t i = 0; i < size; ++i) rows[next[classes[unsorted[i]]]++] = unsorted[i];
  }
  for (size_t i = 0; i < size; ++i) kept[i] = counts[rows[i]];
  std::fill_n(rows + size, kRowPadding, 0);
  std::fill_n(kept + size, kRowPadding, 0);
  return size;
}

void DepthFirstGrower::grow(RandomKey tree, const std::vector<uint32_t>& counts, RowWeights weights,
                            PreTree& pre_tree, FrontierMap& frontier) {
  const size_t bagged = list_rows(counts);
  frontier.clear(bagged);
  pre_tree.splits.clear();
  pre_tree.levels.clear();
  pre_tree.gain_exponent = splitter_->begin_tree(rows_at(0, bagged), weights);

  std::array<OpenNode, kMostOpen> open;
  size_t count = 0;
  open[count++] = {.begin = 0, .size = bagged, .depth = 0, .knowledge = 0, .parent_slot = 0, .key = tree.derive(Purpose::kRoot)};
  while (count > 0) {
    job_.throw_if_cancelled();
    OpenNode node = open[--count];
    const NodeRows rows = rows_at(node.begin, node.size);
    const size_t index = pre_tree.splits.size();
    NodeLink& link = node.depth == 0 ? pre_tree.root : pre_tree.splits[node.parent_slot / 2].children[node.parent_slot % 2];
    PreSplit split{.rule = {}, .children = {}, .first_level = pre_tree.levels.size()};
    const bool may_split = node.size >= options_.least_split_rows && node.depth < options_.max_depth;
    const size_t left = may_split ? splitter_->find(rows, node.key, node.knowledge, split.rule, pre_tree.levels) : 0;
    if (left == 0) {
      link = frontier.add_leaf(rows);
      continue;
    }
    link = NodeLink::to_split(index);
    pre_tree.splits.push_back(split);

    const auto child = [&](bool right, size_t begin) -> OpenNode {
      return {.begin = begin,
              .size = right ? node.size - left : left,
              .depth = node.depth + 1,
              .knowledge = node.knowledge,
              .parent_slot = (2 * index) + static_cast<size_t>(right),
              .key = node.key.derive(right ? Purpose::kRight : Purpose::kLeft)};
    };
    const bool left_stays = 2 * left >= node.size;
    open[count++] = child(!left_stays, node.begin);
    const OpenNode& moved = open[count++] = child(left_stays, node.begin + node.size + kRowPadding);
    splitter_->divide(rows, left_stays, rows_at(moved.begin, moved.size));
  }
}

}  // namespace weald
