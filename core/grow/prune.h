// Minimal cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984).
#pragma once

#include <vector>

#include "grow/pre_tree.h"

namespace weald {

// For each split, whether its subtree gains no more than `alpha` for each leaf that it adds.
std::vector<bool> weak_splits(const PreTree& pre_tree, double alpha);

// Each alpha at which the pruned tree changes, from 0 up, and the impurity of its leaves then.
struct PruningPath {
  std::vector<double> alphas;
  std::vector<double> impurities;
};
// The tree must have been grown with SplitOptions::measures_root.
PruningPath pruning_path(const PreTree& pre_tree);

}  // namespace weald
