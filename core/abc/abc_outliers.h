// Observations that are far from all simulations. A forest answers for them as for the nearest
// simulations, and just as confidently.
//
// An observation is far if a statistic lies further beyond its simulated range than that
// statistic's own tail makes plausible; or if, within the ranges, it is further from the
// simulations than they are from each other. Both limits allow for the number of statistics.
#pragma once

#include <string>

#include "abc/abc_columns.h"

namespace weald::abc {

// A warning that names them and the statistics concerned; empty if there are none. No column may
// have been added yet.
std::string describe_outliers(const Columns& columns, Job& job);

}  // namespace weald::abc
