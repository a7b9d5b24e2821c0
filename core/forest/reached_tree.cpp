#include "forest/reached_tree.h"

#include <vector>

namespace weald {
namespace {

LeafMembers members_of(const LeafMembers& all, const std::vector<uint32_t>& leaves) {
  LeafMembers some;
  some.starts.resize(leaves.size() + 1);
  for (size_t i = 0; i < leaves.size(); ++i)
    some.starts[i + 1] = some.starts[i] + (all.starts[leaves[i] + 1] - all.starts[leaves[i]]);
  const auto copy = [&](const auto& from, auto& to) {
    if (from.empty()) return;
    to.reserve(some.starts.back());
    for (const uint32_t leaf : leaves)
      to.insert(to.end(), from.begin() + all.starts[leaf], from.begin() + all.starts[leaf + 1]);
  };
  copy(all.rows, some.rows);
  copy(all.counts, some.counts);
  copy(all.weights, some.weights);
  return some;
}

}  // namespace

Tree reached_tree(const Tree& tree, std::span<const uint32_t> leaves) {
  std::vector<bool> reached_leaves(tree.splits.size() + 1);
  for (const uint32_t leaf : leaves) reached_leaves[leaf] = true;
  std::vector<bool> reached_splits(tree.splits.size());
  const auto goes = [&](uint32_t split, uint32_t side) -> bool {
    const NodeRef child = tree.child(split, side);
    return child.is_leaf ? reached_leaves[child.index] : reached_splits[child.index];
  };
  for (auto split = static_cast<uint32_t>(tree.splits.size()); split-- > 0;)
    reached_splits[split] = goes(split, 0) || goes(split, 1);

  std::vector<uint32_t> split_queue;
  std::vector<uint32_t> leaf_queue;
  // Passes the splits that send all the rows one way, and returns whether it ends at a leaf.
  const auto enqueue = [&](NodeRef at) {
    while (!at.is_leaf && goes(at.index, 0) != goes(at.index, 1))
      at = tree.child(at.index, goes(at.index, 1) ? 1 : 0);
    (at.is_leaf ? leaf_queue : split_queue).push_back(at.index);
    return at.is_leaf;
  };
  enqueue(tree.root());
  Tree part;
  while (part.splits.size() < split_queue.size()) {
    const uint32_t source = split_queue[part.splits.size()];
    Split& split = part.splits.emplace_back(tree.splits[source]);
    split.word &= ~static_cast<uint32_t>(Split::kLeftIsLeaf | Split::kRightIsLeaf);
    for (const uint32_t side : {0U, 1U})
      split.word |= static_cast<uint32_t>(enqueue(tree.child(source, side))) << side;
  }
  part.splits.shrink_to_fit();
  part.link();
  part.levels = tree.levels;
  part.members = members_of(tree.members, leaf_queue);
  return part;
}

}  // namespace weald
