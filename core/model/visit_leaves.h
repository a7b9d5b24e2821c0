// The loop under every kind of prediction: which leaf each row reaches in each tree.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/walk.h"
#include "support/job.h"

namespace weald {

// For each of some members, a bit for each row: set if that tree is to pass the row over.
using RowMasks = std::vector<std::vector<uint64_t>>;

// Where rows first + rows[i] ended in one tree.
struct Arrivals {
  size_t member;  // among those visited
  const Tree& tree;
  size_t first;
  std::span<const uint32_t> rows;
  const uint32_t* ends;  // node numbers
};

// Visits one block, whose first row is row `first`, in the order of the trees.
void visit_block(const Model& model, std::span<const Member> members, const RowSource& source,
                 const RowBlock& block, size_t first, const RowMasks& skipped, const Job& job,
                 const std::function<void(const Arrivals&)>& visit);

// Calls `visit` from several threads. Each row is seen by one of them, in the order of the trees.
void visit_leaves(const Model& model, std::span<const Member> members, const RowSource& source,
                  const RowMasks& skipped, Job& job,
                  const std::function<void(const Arrivals&)>& visit);

}  // namespace weald
