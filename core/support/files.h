// Whole files. Failures throw std::filesystem::filesystem_error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weald {

// At most `limit` bytes from the start of a file.
std::string read_file(const std::filesystem::path& path, size_t limit = SIZE_MAX);

// Writes beside `path` and then renames, so that a failure leaves any earlier file as it was. That
// file's permissions are kept, and its owner and group as far as this user may give them away. A
// symbolic link is followed, even to a file that does not exist yet.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

// The same, but no file is renamed until all have been written.
void replace_files(const std::vector<std::pair<std::filesystem::path, std::string_view>>& files);

}  // namespace weald
