// The model format, which docs/model-format.md specifies. Files, pickles and R objects all hold
// these same bytes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/model.h"
#include "support/job.h"

namespace weald {

inline constexpr uint64_t kFormatVersion = 2;

// The whole model. Each function here looks at its job only to see if it was cancelled.
std::string serialize(const Model& model, const Job& job = Job(1));
// Its length, without a copy of the trees.
size_t serialized_size(const Model& model);
// Refuses bytes that are not a whole and consistent model.
Model deserialize(std::string_view bytes, const Job& job = Job(1));

// What goes into a file or a pickle: nothing for each training row, unless that was asked for.
std::string saved_bytes(const Model& model, const Job& job = Job(1));
void save(const Model& model, const std::filesystem::path& path, const Job& job);
Model load(const std::filesystem::path& path, const Job& job);

}  // namespace weald
