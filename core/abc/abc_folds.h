// Cross-fitting. A row's scores come from axes that were fitted without its fold, so they hold
// nothing of its own model or parameter, and out-of-bag errors stay honest.
#pragma once

#include <array>
#include <vector>

#include "frame/table.h"
#include "support/job.h"

namespace weald::abc {

// Each costs LDA a factorisation, and with five an axis learns from 80% of the simulations.
inline constexpr size_t kFolds = 5;

using Folds = std::array<std::vector<uint32_t>, kFolds>;  // the rows of each, ascending

// A row's fold depends on its statistics alone, and so do its scores. Equal rows thus stay equal,
// where leave-one-out scores would tell them apart by their labels; and an observation is scored
// just as a simulation is. The `statistics` are the leading columns.
Folds split_into_folds(const Table& table, size_t statistics, Job& job);

}  // namespace weald::abc
