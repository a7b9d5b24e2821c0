// What a model holds for each training row: responses, the leaves' members, the weights, groups or
// rows from which its bags were drawn, out-of-bag predictions and errors, and labels such as names,
// which training saw once and no split needs.
#pragma once

#include <optional>
#include <string>

#include "model/model.h"

namespace weald {

// The same trees, without any of that. The out-of-bag score stays.
Model stripped(Model model);

// Whether the flag `name` is among the model's settings, and on.
bool is_on(const Model& model, const std::string& name);

// The same trees, with only what the settings keep_leaves and oob_score ask to be saved. Returns
// nothing if the model holds no more than that, which spares a copy.
std::optional<Model> as_saved(const Model& model);

}  // namespace weald
