#pragma once

#include <span>

#include "model/tree.h"

namespace weald {

// The part of a tree that some rows need for their neighbours: the `leaves` that they reached, with
// their members but no values, and the splits that tell those apart. There must be a row.
Tree reached_tree(const Tree& tree, std::span<const uint32_t> leaves);

}  // namespace weald
