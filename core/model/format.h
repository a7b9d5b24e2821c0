// The model format, which docs/model-format.md specifies. Files, pickles and R objects all hold
// these same bytes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/model.h"

namespace weald {

inline constexpr uint64_t kFormatVersion = 2;

std::string serialize(const Model& model);
// Refuses bytes that are not a whole and consistent model.
Model deserialize(std::string_view bytes);

void save(const Model& model, const std::filesystem::path& path);
Model load(const std::filesystem::path& path);

}  // namespace weald
