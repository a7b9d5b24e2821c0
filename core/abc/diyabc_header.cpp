#include "abc/diyabc_header.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "abc/diyabc_text.h"
#include "support/settings.h"

namespace weald::abc {
namespace {

using Lines = std::span<const Line>;

// The pieces of a line's words from `first` on, between the characters that `parts` them.
template <class Parts>
Labels pieces(const Line& line, size_t first, const Parts& parts) {
  Labels found;
  for (const std::string& word : std::span(line.words).subspan(first)) {
    for (size_t i = 0; i < word.size(); ++i) {
      if (parts(word[i])) continue;
      if (i == 0 || parts(word[i - 1])) found.emplace_back();
      found.back() += word[i];
    }
  }
  return found;
}

Labels list_items(const Line& line, size_t first) {
  return pieces(line, first,
                [](char c) { return std::string_view("[](),").find(c) != std::string_view::npos; });
}

// Such as t1, t2 and N in "t1+t2 VarNe 1 2*N".
Labels terms(const Line& line) {
  return pieces(line, 0, [](char c) {
    return std::string_view("+-*/^()[]<>=,;").find(c) != std::string_view::npos;
  });
}

bool opens_scenario(const Line& line) { return line.words[0] == "scenario"; }

bool opens_priors(const Line& line) {
  return line.words.size() > 2 && line.words[0] == "historical" && line.words[1] == "parameters" &&
         line.words[2].starts_with("priors");
}

// Whether each historical parameter varies. `lines` begin with "historical parameters priors".
std::map<std::string, bool> read_priors(Lines lines, const std::string& name) {
  const Labels heading = list_items(lines[0], 3);
  const double count = heading.empty() ? -1 : parse_number(heading[0]).value_or(-1);
  if (count < 0 || count >= static_cast<double>(lines.size()) || count != std::trunc(count))
    refuse_file(name, "does not give the number of priors that follow line ", lines[0].number);
  std::map<std::string, bool> varies;
  for (const Line& line : lines.subspan(1, static_cast<size_t>(count))) {
    const Labels items = list_items(line, 1);  // a type, a law, and its numbers
    const auto least = items.size() >= 4 ? parse_number(items[2]) : std::nullopt;
    const auto most = items.size() >= 4 ? parse_number(items[3]) : std::nullopt;
    if (!least || !most)
      refuse_file(name, "must have a prior such as 'N1 N UN[10,100,0,0]' in line ", line.number);
    if (!varies.try_emplace(line.words[0], *most != 0 && (*most - *least) / *most > 1e-6).second)
      refuse_file(name, "has more than one prior for ", quote_word(line.words[0]));
  }
  return varies;
}

// `lines` begin with "scenario" and the first of the names.
void read_columns(Lines lines, const std::map<std::string, bool>& varies, const std::string& name,
                  Header& header) {
  for (const Line& line : lines)
    header.columns.insert(header.columns.end(), line.words.begin(), line.words.end());
  header.columns.erase(header.columns.begin());
  check_distinct(header.columns, name);
  std::erase_if(header.columns, [&](const std::string& column) {
    return varies.contains(column) && !varies.at(column);
  });
  while (header.historical < header.columns.size() &&
         varies.contains(header.columns[header.historical]))
    ++header.historical;
  const std::set leading(header.columns.data(), header.columns.data() + header.historical);
  for (const auto& [parameter, is_variable] : varies) {
    if (is_variable && !leading.contains(parameter)) {
      refuse_file(name, "has a prior for ", quote_word(parameter),
                  ", but does not list it among the parameters in line ", lines[0].number);
    }
  }
}

// A scenario stores its parameters in the order in which its description first mentions them.
void read_scenarios(Lines lines, const std::string& name, Header& header) {
  std::map<std::string_view, size_t> columns;
  for (size_t i = 0; i < header.historical; ++i) columns[header.columns[i]] = i;
  std::set<size_t> mentioned;
  for (const Line& line : lines) {
    if (opens_scenario(line)) {
      const std::string number = std::to_string(header.scenarios.size() + 1);
      const Labels items = list_items(line, 1);
      if (items.empty() || items[0] != number)
        refuse_file(name, "must begin line ", line.number, " with 'scenario ", number, "'");
      header.scenarios.emplace_back();
      header.stated_counts.push_back(items.back());
      mentioned.clear();
    } else if (!header.scenarios.empty()) {
      for (const std::string& term : terms(line)) {
        const auto column = columns.find(term);
        if (column != columns.end() && mentioned.insert(column->second).second)
          header.scenarios.back().push_back(column->second);
      }
    }
  }
  if (header.scenarios.empty()) refuse_file(name, "describes no scenario");
}

}  // namespace

Header parse_header(std::string_view bytes, const std::string& name) {
  const std::vector<Line> lines = split_lines(bytes, name);
  const auto priors = std::ranges::find_if(lines, opens_priors);
  if (priors == lines.end())
    refuse_file(name, "is no DIYABC header: no line begins with 'historical parameters priors'");
  const auto columns = std::find_if(priors, lines.end(), opens_scenario);
  if (columns == lines.end())
    refuse_file(name, "lacks its last line, of 'scenario' and the names of the columns");
  Header header;
  read_columns({columns, lines.end()}, read_priors({priors, columns}, name), name, header);
  read_scenarios({lines.begin(), priors}, name, header);
  return header;
}

}  // namespace weald::abc
