#include "abc/diyabc_observed.h"

#include <algorithm>
#include <span>

#include "abc/diyabc_text.h"
#include "support/settings.h"

namespace weald::abc {
namespace {

// R and spreadsheets put names, and even numbers, in quotes.
std::string unquoted(const std::string& word) {
  const bool is_quoted = word.size() > 2 && word.front() == '"' && word.back() == '"';
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

bool is_number(const std::string& word) { return parse_number(unquoted(word)).has_value(); }

}  // namespace

Observed read_observed(const std::filesystem::path& path) {
  return parse_observed(read_text(path), path.string());
}

Observed parse_observed(std::string_view bytes, const std::string& name) {
  const std::vector<Line> all = split_lines(bytes, name);
  std::span<const Line> lines = all;
  Observed observed;
  if (!lines.empty() && std::ranges::none_of(lines[0].words, is_number)) {
    for (const std::string& word : lines[0].words) observed.names.push_back(unquoted(word));
    check_distinct(observed.names, name);
    lines = lines.subspan(1);
  }
  if (lines.empty()) refuse_file(name, "holds no observations");
  for (const Line& line : lines) {
    for (const std::string& word : line.words) {
      const std::optional<double> value = parse_number(unquoted(word));
      if (!value) {
        refuse_file(name, "has ", quote_word(word), " in line ", line.number,
                    ", where a number such as 0.25 or 2.5e-1 belongs; spaces or tabs part numbers");
      }
      observed.values.push_back(*value);
    }
  }
  observed.columns = all[0].words.size();
  observed.rows = observed.values.size() / observed.columns;
  if (observed.values.size() == observed.names.size()) return observed;  // on however many lines
  for (const Line& line : lines) {
    if (line.words.size() == observed.columns) continue;
    refuse_file(name, "has ", line.words.size(), " numbers in line ", line.number, ", but ",
                observed.columns, observed.names.empty() ? "" : " names", " in line ",
                all[0].number);
  }
  return observed;
}

}  // namespace weald::abc
