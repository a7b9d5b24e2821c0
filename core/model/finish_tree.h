// Turns a pre-tree into a Tree: numbers its nodes, looks up its thresholds and scores its leaves.
#pragma once

#include "grow/grow_trees.h"
#include "model/tree.h"

namespace weald {

// A categorical split between those levels. Appends their sets to `store`.
Split categorical_split(std::span<const uint32_t> left, std::span<const uint32_t> right,
                        std::vector<uint32_t>& store);

Tree finish_tree(const Recipe& recipe, const GrownTree& grown, bool keep_leaves);

}  // namespace weald
