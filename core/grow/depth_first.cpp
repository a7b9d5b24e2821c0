#include "grow/depth_first.h"

#include <algorithm>
#include <array>

#include "grow/thresholds.h"

namespace weald {
namespace {

constexpr size_t kMostOpen = 40;

uint32_t* copy_to_stack(const uint32_t* from, size_t size, Buffer<uint32_t>& stack) {
  stack.reserve((2 * size) + (kMostOpen * kRowPadding));
  std::fill_n(std::copy_n(from, size, stack.data()), kRowPadding, 0);
  return stack.data();
}

}  // namespace

DepthFirstGrower::DepthFirstGrower(const SplitInputs& inputs, const TreeOptions& options,
                                   const Job& job)
    : frame_(inputs.frame),
      options_(options),
      job_(job),
      splitter_(Splitter::create(inputs, job)),
      stage_(inputs.frame, inputs.target.outputs.count, options.split.draw.most) {}

void DepthFirstGrower::grow(OpenNode top, Growth& growth) {
  top.rows.rows = copy_to_stack(top.rows.rows, top.rows.size, rows_);
  top.rows.counts = copy_to_stack(top.rows.counts, top.rows.size, counts_);
  std::array<PendingNode, kMostOpen> open;
  open[0] = {.node = top, .slot = kNoParent};
  for (size_t count = 1; count > 0;) {
    job_.throw_if_cancelled();
    auto& [node, slot] = open[--count];
    const size_t first_level = growth.pre_tree.levels.size();
    RankSplit split;
    size_t left = 0;
    if (may_split(options_, node)) {
      stage_.enter(node.rows);
      left = splitter_->find(node, split, growth.pre_tree.levels);
    }
    if (left == 0) {
      growth.add_leaf(slot, RowSet(node.rows), node.bounds);
      continue;
    }
    read_threshold(frame_, options_, node.rows, split);
    const ParentSlot left_slot = growth.add_split(slot, split, first_level, node.bounds);
    const NodeRows rows = node.rows;
    const size_t fewer = std::min(left, rows.size - left);
    const auto moved_side = static_cast<size_t>(2 * left >= rows.size);
    PendingNode* children = &open[count];
    count += 2;
    children[1] = {child_of(node, split, moved_side, rows.size + kRowPadding, fewer),
                   left_slot + moved_side};
    children[0] = {child_of(node, split, 1 - moved_side, 0, rows.size - fewer),
                   left_slot + 1 - moved_side};
    splitter_->divide(rows, moved_side == 1, children[1].node.rows);
    narrow_bounds(options_.split, split, children[1 - moved_side].node, children[moved_side].node);
  }
}

void DepthFirstGrower::propose(OpenNode node, Proposal& proposal) {
  stage_.view(node.rows);
  proposal.levels.clear();
  proposal.left_rows = splitter_->find(node, proposal.split, proposal.levels);
  if (proposal.left_rows == 0) return;
  read_threshold(frame_, options_, node.rows, proposal.split);
  proposal.marks.assign(splitter_->marks(), splitter_->marks() + ((node.rows.size + 7) / 8));
}

}  // namespace weald
