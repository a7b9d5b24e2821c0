#pragma once

#include <span>
#include <vector>

#include "model/model.h"
#include "support/job.h"

namespace weald {

// Refuses a model whose forest weights do not describe a distribution of the responses.
void require_distributions(const Model& model, const std::string& what);

// Rows x outputs x levels: the least training response at which the forest weights reach each
// level. With `out_of_bag`, the rows are the training rows, and one that was in every bag gets NaN.
std::vector<double> quantiles(const Model& model, const Table& table,
                              std::span<const double> levels, bool out_of_bag, Job& job);

}  // namespace weald
