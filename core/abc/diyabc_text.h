// DIYABC's text files as lines of words. Line endings, tabs, runs of spaces, blank lines and a
// byte-order mark make no difference.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "frame/table.h"
#include "support/error.h"

namespace weald::abc {

// Spells control characters, and bytes that are not UTF-8, as \xNN, so that any host can show it.
std::string printable(std::string_view bytes);

// Refuses with a message that begins with the file's name.
template <class... Parts>
[[noreturn]] void refuse_file(const std::string& name, const Parts&... parts) {
  refuse("'", printable(name), "' ", parts...);
}

struct Line {
  size_t number;  // from 1
  Labels words;   // at least one, each printable
};

// `name` is the file's, for messages.
std::vector<Line> split_lines(std::string_view bytes, const std::string& name);

// Refuses a large binary file without reading it all.
std::string read_text(const std::filesystem::path& path);

// At most the start of a long word, in quotes.
std::string quote_word(const std::string& word);

// Refuses a list that has a name twice.
void check_distinct(const Labels& names, const std::string& file);

}  // namespace weald::abc
