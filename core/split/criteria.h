// The split criteria. docs/criteria.md says how to add one.
#pragma once

#include "split/criteria/absolute_error.h"
#include "split/criteria/entropy.h"
#include "split/criteria/poisson.h"
#include "split/criteria/squared_error.h"

namespace weald {
inline namespace WEALD_INSTRUCTION_SET {

template <template <bool> class... Each>
struct CriterionList {};

// The first that serves a task is its default.
using Criteria = CriterionList<SquaredError, Entropy, AbsoluteError, Poisson>;

}  // namespace WEALD_INSTRUCTION_SET
}  // namespace weald
