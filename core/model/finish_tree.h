// Turns a pre-tree into a Tree: numbers its nodes, looks up its thresholds and scores its leaves.
#pragma once

#include "grow/grow_trees.h"
#include "model/tree.h"

namespace weald {

Tree finish_tree(const Recipe& recipe, const GrownTree& grown);

}  // namespace weald
