// Copies a tree from one Growth to another.
#pragma once

#include <vector>

#include "grow/pre_tree.h"

namespace weald {

// Hangs the tree `from` at `slot` of `to`. A split for which `collapsed` is true
// becomes a leaf of all the rows below it; `collapsed` may be empty.
void graft(const Growth& from, const std::vector<bool>& collapsed, const Frame& frame,
           const RowStore& whole, Growth& to, ParentSlot slot);

}  // namespace weald
