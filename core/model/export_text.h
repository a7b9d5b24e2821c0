#pragma once

#include <string>

#include "model/model.h"

namespace weald {

// One tree as nested rules, to a depth of `max_depth`. Thresholds read back exactly.
std::string export_text(const Model& model, size_t member, size_t max_depth);

}  // namespace weald
