#include "cluster/cluster_lockstep.h"

#include <algorithm>

namespace weald::cluster {
namespace {

void plant(GrowingTree& tree, size_t index, const Recipe& recipe, const Bagger& bagger, Job& job) {
  const RandomKey key = RandomKey::of_tree(recipe.seed, index);
  std::vector<uint32_t> counts;
  bagger.draw(key, counts, job);
  recipe.sampling.loss.apply(counts);
  tree.index = index;
  tree.root = {.rows = tree.rows.list(counts, recipe.sampling.loss.real()),
               .key = key.derive(Purpose::kRoot)};
  tree.growth.clear(tree.root.rows.size, false);
  tree.pending = {{tree.root, kNoParent}};
  tree.handed.clear();
}

// Whether all the rows have one label, so that no worker need speak of the node.
bool is_pure(NodeRows node) {
  const RowStore& store = *node.store;
  if (store.classes != nullptr)
    return store.classes[node.rows[0]] == store.classes[node.rows[node.size - 1]];
  return std::all_of(node.rows, node.rows + node.size, [&](uint32_t row) {
    return store.responses[row] == store.responses[node.rows[0]];
  });
}

// Returns false if no tree has a node left to search.
bool open_level(GrowingTrees& trees, const TreeOptions& options, const JointSearch& search) {
  bool any = false;
  for (GrowingTree& tree : trees) {
    std::erase_if(tree.pending, [&](const PendingNode& each) {
      if (!may_split(options, each.node)) return false;
      if (is_pure(each.node.rows)) {
        tree.growth.add_leaf(each.slot, RowSet(each.node.rows), each.node.bounds);
        return true;
      }
      if (!search.hands_over(tree, each.node)) return false;
      tree.handed.push_back(each);
      return true;
    });
    tree.level.open(tree.pending, tree.growth);
    any |= !tree.level.nodes().empty();
  }
  return any;
}

}  // namespace

void grow_in_lockstep(const Recipe& recipe, size_t count, size_t memory, JointSearch& search,
                      Network& network, Job& job, const TreeConsumer& consume) {
  const Bagger bagger(*recipe.sampling.plan);
  const size_t together = std::clamp<size_t>(memory / search.tree_bytes(), 1, count);
  GrowingTrees trees;
  while (trees.size() < together) trees.emplace_back(recipe, job);
  for (size_t first = 0; first < count; first += together) {
    while (trees.size() > count - first) trees.pop_back();
    for (size_t slot = 0; slot < trees.size(); ++slot)
      plant(trees[slot], first + slot, recipe, bagger, job);
    network.charge("levels");
    search.begin(trees);
    for (size_t depth = 0; open_level(trees, recipe.options, search); ++depth) {
      network.charge("levels", depth);
      search.propose(trees);
      for (size_t slot = 0; slot < trees.size(); ++slot) {
        trees[slot].pending = trees[slot].level.apply(
            trees[slot].growth, [&](NodeRows node) { search.divided(slot, node); });
      }
    }
    network.charge("subtrees");
    for (size_t slot = 0; slot < trees.size(); ++slot) search.finish(slot, trees[slot]);
    for (const GrowingTree& tree : trees) {
      if (!network.keeps(tree.index)) continue;
      consume({.index = tree.index,
               .pre_tree = tree.growth.pre_tree,
               .frontier = tree.growth.frontier,
               .store = tree.rows.store(),
               .weight_exponent = recipe.sampling.loss.exponent});
    }
  }
}

}  // namespace weald::cluster
