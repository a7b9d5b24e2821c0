// The window of trees: each tree is grown, used and dropped, so memory does not depend on how many
// there are. Totals are still added in tree order, so the threads change no result.
#pragma once

#include <functional>

#include "grow/grow_trees.h"

namespace weald {

// Adds one tree's part to some totals. It owns what it needs of the tree.
using TreeStep = std::function<void()>;

// Calls `use` for each tree, from several threads at once. The steps that it returns run one at a
// time, in the order of the trees.
void stream_trees(const Recipe& recipe, size_t trees, Job& job,
                  const std::function<TreeStep(const GrownTree&)>& use);

}  // namespace weald
