// A row that was in every bag has no out-of-bag prediction. If all rows are equally likely to be
// drawn, such rows are a random few, and the others speak for them. If weights or a sampler favour
// some rows, they are not: a balanced forest has its rare class in every bag.
#pragma once

#include <functional>
#include <string>

#include "model/model.h"

namespace weald {

// Whether weights or a sampler may favour some of the rows that can be drawn.
bool favours_rows(const Model& model);

// Why leaving out the unscored rows would bias a result; empty if it would not.
std::string bias_from_unscored(const Model& model, const Target& target,
                               const std::function<bool(size_t)>& is_unscored);

}  // namespace weald
