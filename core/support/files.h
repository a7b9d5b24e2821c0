// Whole files. Failures throw std::filesystem::filesystem_error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weald {

// At most `limit` bytes from the start of a file.
std::string read_file(const std::filesystem::path& path, size_t limit = SIZE_MAX);

// Writes beside `path` and then renames, so that a failure leaves any earlier file as it was. That
// file's permissions are kept, and a symbolic link is followed.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace weald
