// For results that need all of a row's leaves at once.
#pragma once

#include <functional>

#include "model/visit_leaves.h"

namespace weald {

inline constexpr uint32_t kSkipped = UINT32_MAX;

struct LeafBlock {
  // Of its task: some consecutive blocks, which one thread takes in order. The tasks do not depend
  // on the threads.
  size_t number;
  size_t first;
  size_t rows;
  size_t worker;
  const uint32_t* nodes;  // trees x rows: where each row ended, or kSkipped

  uint32_t node(size_t tree, size_t row) const { return nodes[(tree * rows) + row]; }
};

// How many tasks the blocks form: at most 256, however many trees and rows there are.
size_t count_leaf_blocks(const Model& model, const RowSource& source);

// Calls `use` for each block, from up to job.workers(count_leaf_blocks(...)) threads.
void for_each_leaf_block(const Model& model, const RowSource& source, const RowMasks& skipped,
                         Job& job, const std::function<void(const LeafBlock&)>& use);

}  // namespace weald
