#pragma once

#include "forest/train.h"
#include "r_convert.h"

namespace weald::r {

// Reads what fit_request() builds in R.
ForestRequest to_request(const Rcpp::List& given);

}  // namespace weald::r
