#include "grow/depth_first.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace weald {
namespace {

constexpr size_t kMostOpen = 40;

}  // namespace

DepthFirstGrower::DepthFirstGrower(const Frame& frame, const Target& target,
                                   const TreeOptions& options, const Job& job)
    : options_(options),
      job_(job),
      splitter_(Splitter::create(frame, target, options.split, job)),
      stage_(frame, target, options.split.max_features),
      row_order_(target.rows) {
  std::iota(row_order_.begin(), row_order_.end(), 0);
  if (!target.outputs.classifies()) return;
  const std::span classes(target.classes(0), target.rows);
  std::vector<uint32_t> next(target.outputs.classes[0].size());
  for (const uint32_t column : classes) ++next[column];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  for (uint32_t row = 0; row < classes.size(); ++row) row_order_[next[classes[row]]++] = row;
}

// Puts the bagged rows at the bottom of the stack, and returns their number.
size_t DepthFirstGrower::list_rows(const std::vector<uint32_t>& counts) {
  const size_t capacity = (2 * counts.size()) + (kMostOpen * kRowPadding);
  uint32_t* rows = rows_.reserve(capacity);
  uint32_t* kept = counts_.reserve(capacity);
  size_t size = 0;
  for (const uint32_t row : row_order_) {
    const uint32_t count = kept[size] = counts[row];
    rows[size] = row;
    size += static_cast<size_t>(count > 0);
  }
  std::fill_n(rows + size, kRowPadding, 0);
  std::fill_n(kept + size, kRowPadding, 0);
  return size;
}

void DepthFirstGrower::grow(RandomKey tree, const std::vector<uint32_t>& counts,
                            const LossWeights& weights, PreTree& pre_tree, FrontierMap& frontier) {
  const size_t bagged = list_rows(counts);
  frontier.clear(bagged);
  pre_tree.splits.clear();
  pre_tree.levels.clear();
  const NodeRows root{.rows = rows_.data(),
                      .counts = counts_.data(),
                      .size = bagged,
                      .store = stage_.begin_tree(weights.real())};
  pre_tree.gain_exponent = splitter_->begin_tree(root, weights.typical);

  std::array<OpenNode, kMostOpen> open;
  size_t count = 0;
  open[count++] = {.rows = root,
                   .depth = 0,
                   .knowledge = 0,
                   .parent_slot = 0,
                   .key = tree.derive(Purpose::kRoot)};
  while (count > 0) {
    job_.throw_if_cancelled();
    OpenNode& node = open[--count];
    NodeLink& link = node.depth == 0
                         ? pre_tree.root
                         : pre_tree.splits[node.parent_slot / 2].children[node.parent_slot % 2];
    PreSplit split{.rule = {}, .children = {}, .first_level = pre_tree.levels.size()};
    size_t left = 0;
    if (node.rows.size >= options_.least_split_rows && node.depth < options_.max_depth) {
      stage_.enter(node.rows);
      left = splitter_->find(node.rows, node.key, node.knowledge, split.rule, pre_tree.levels);
    }
    if (left == 0) {
      link = frontier.add_leaf(node.rows);
      continue;
    }
    const size_t index = pre_tree.splits.size();
    link = NodeLink::to_split(index);
    pre_tree.splits.push_back(split);

    const OpenNode parent = node;
    const NodeRows& rows = parent.rows;
    const auto child = [&](size_t side, size_t offset, size_t size) -> OpenNode {
      return {.rows = {.rows = rows.rows + offset,
                       .counts = rows.counts + offset,
                       .size = size,
                       .store = rows.store},
              .depth = parent.depth + 1,
              .knowledge = parent.knowledge,
              .parent_slot = (2 * index) + side,
              .key = parent.key.child(side)};
    };
    const size_t fewer = std::min(left, rows.size - left);
    const auto moved_side = static_cast<size_t>(2 * left >= rows.size);
    open[count++] = child(1 - moved_side, 0, rows.size - fewer);
    open[count++] = child(moved_side, rows.size + kRowPadding, fewer);
    splitter_->divide(rows, moved_side == 1, open[count - 1].rows);
  }
}

}  // namespace weald
