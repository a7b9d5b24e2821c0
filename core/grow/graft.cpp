#include "grow/graft.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace weald {
namespace {

void add_merged_leaf(const Growth& from, NodeLink top, const RowStore& whole, const Bounds& bounds,
                     Growth& to, ParentSlot slot) {
  std::vector<std::tuple<uint32_t, uint32_t, uint32_t>> members;  // class, row, count
  for (std::vector<NodeLink> open{top}; !open.empty();) {
    const NodeLink link = open.back();
    open.pop_back();
    if (!link.is_leaf()) {
      for (const NodeLink child : from.pre_tree.splits[link.index()].children)
        open.push_back(child);
      continue;
    }
    const RowSet leaf = from.frontier.leaf(link.index(), whole);
    for (size_t i = 0; i < leaf.rows.size(); ++i) {
      members.emplace_back(whole.classes != nullptr ? whole.classes[leaf.rows[i]] : 0, leaf.rows[i],
                           leaf.counts[i]);
    }
  }
  std::ranges::sort(members);
  std::vector<uint32_t> rows(members.size());
  std::vector<uint32_t> counts(members.size());
  for (size_t i = 0; i < members.size(); ++i)
    std::tie(std::ignore, rows[i], counts[i]) = members[i];
  to.add_leaf(slot, {rows, counts.data(), whole}, bounds);
}

}  // namespace

void graft(const Growth& from, const std::vector<bool>& collapsed, const Frame& frame,
           const RowStore& whole, Growth& to, ParentSlot slot) {
  for (std::vector<std::pair<NodeLink, ParentSlot>> open{{from.pre_tree.root, slot}};
       !open.empty();) {
    const auto [link, place] = open.back();
    open.pop_back();
    const size_t index = link.index();
    const std::vector<Bounds>& all_bounds =
        link.is_leaf() ? from.frontier.bounds : from.pre_tree.bounds;
    const Bounds bounds = from.constrained ? all_bounds[index] : Bounds();
    if (link.is_leaf()) {
      to.add_leaf(place, from.frontier.leaf(index, whole), bounds);
    } else if (!collapsed.empty() && collapsed[index]) {
      add_merged_leaf(from, link, whole, bounds, to, place);
    } else {
      const PreSplit& split = from.pre_tree.splits[index];
      std::vector<uint32_t>& levels = to.pre_tree.levels;
      const ParentSlot left = to.add_split(place, split.rule, levels.size(), bounds);
      if (frame.column(split.rule.feature).categorical) {
        const uint32_t* own = from.pre_tree.levels.data() + split.first_level;
        levels.insert(levels.end(), own, own + split.rule.left + split.rule.right);
      }
      open.emplace_back(split.children[1], left + 1);
      open.emplace_back(split.children[0], left);
    }
  }
}

}  // namespace weald
