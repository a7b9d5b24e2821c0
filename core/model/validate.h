#pragma once

#include "model/model.h"

namespace weald {

// Refuses a loaded model unless every length and index in it is safe to use.
void validate(const Model& model, const Job& job);

}  // namespace weald
