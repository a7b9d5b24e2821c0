// Turns a pre-tree into a Tree: numbers its nodes, looks up its thresholds and scores its leaves.
#pragma once

#include "grow/grow_trees.h"
#include "model/tree.h"

namespace weald {

// A categorical split between those levels. Appends their sets to `store`.
Split categorical_split(std::span<const uint32_t> left, std::span<const uint32_t> right,
                        std::vector<uint32_t>& store);

// A tree without its leaves. `thresholds` is by split, and `weights` by NodeLink::slot().
// `leaf_queue` gets each leaf's index in the pre-tree.
Tree lay_out_splits(const Frame& frame, const PreTree& pre_tree, std::span<const double> thresholds,
                    std::span<const double> weights, std::vector<uint32_t>& leaf_queue);

Tree finish_tree(const Recipe& recipe, const GrownTree& grown, bool keep_leaves);

}  // namespace weald
