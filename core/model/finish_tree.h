// Turns a pre-tree into a Tree: numbers its nodes, looks up its thresholds and scores its leaves.
#pragma once

#include "grow/grow_trees.h"
#include "model/tree.h"

namespace weald {

// A categorical split that sends the `left` levels left. Appends their set to `store`.
Split categorical_split(std::span<const uint32_t> left, std::vector<uint32_t>& store);

Tree finish_tree(const Recipe& recipe, const GrownTree& grown, bool keep_leaves);

}  // namespace weald
