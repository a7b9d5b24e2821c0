#include "frame/text_column.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "frame/dates.h"
#include "frame/spelling.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald {
namespace {

constexpr std::string_view kDigits = "0123456789";
// A column of numbers may also hold this many other labels, such as "?" and "n/a", or one in five.
constexpr size_t kStrayLabels = 5;

bool is_ascii_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

// The letters of any script. In UTF-8, currency and mathematical signs begin with C2 or E2.
std::string letters_of(std::string_view text) {
  std::string letters;
  bool in_letter = false;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >> 6 != 2) in_letter = is_ascii_letter(c) || (byte > 0xc2 && byte != 0xe2);
    if (in_letter) letters += c;
  }
  return letters;
}

// Digits in groups, as in "7,25", "1,200.50" or "1 200". Not "1.2.3", "10-14" or "555 0100".
bool is_numeral(std::string_view text) {
  for (size_t at = text.find_first_not_of(kDigits); at != std::string_view::npos;) {
    const size_t group = text.find_first_of(kDigits, at);
    const std::string_view mark = text.substr(at, group - at);
    at = text.find_first_not_of(kDigits, group);
    const size_t digits = std::min(at, text.size()) - group;
    const bool is_point = mark == "." || mark == ",";
    const bool is_gap =
        mark == " " || mark == "'" ||
        (mark.size() > 1 && mark.size() < 4 && (mark[0] == '\xc2' || mark[0] == '\xe2'));
    const bool is_decimal = is_point && at == std::string_view::npos;
    if (!is_decimal && !((is_point || is_gap) && digits == 3) && !(mark == "," && digits == 2))
      return false;
  }
  return true;
}

// If the label is one numeral among signs, as "$1,200.50" and "7.5%" are: the letters of its unit,
// as in "12 kg" or "USD 7.25", or none. "n17", "3rd" and "ward 5" are names.
std::optional<std::string> unit_of_number(std::string_view label) {
  const size_t first = label.find_first_of(kDigits);
  if (first == std::string_view::npos) return std::nullopt;
  const size_t end = label.find_last_of(kDigits) + 1;
  const std::string_view numeral = label.substr(first, end - first);
  if (!is_numeral(numeral)) return parse_number(label) ? std::optional("") : std::nullopt;
  const bool has_point = numeral.find_first_of(".,") != std::string_view::npos;
  const std::string before = letters_of(label.substr(0, first));
  const std::string after = letters_of(label.substr(end));
  if (!before.empty() && (!has_point || is_ascii_letter(label[first - 1]))) return std::nullopt;
  if (!after.empty() && !has_point && is_ascii_letter(label[end])) return std::nullopt;
  return before + after;
}

// "d" for one or two digits, "y" for a year, "m" for a month's English name, "q" for the letter of
// a quarter or a week, "x" for another number or word, and one blank for blanks and commas.
std::string shape_of(std::string_view label) {
  constexpr std::array<std::string_view, 12> kMonths = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  std::string shape;
  while (!label.empty() && shape.size() < 8) {
    const auto run = [&](auto belongs) -> size_t {
      return std::ranges::find_if_not(label, belongs) - label.begin();
    };
    size_t size = 1;
    if (is_digit(label[0])) {
      size = run(is_digit);
      const bool is_year = size == 4 && label.substr(0, 2) >= "16" && label.substr(0, 2) <= "21";
      shape += is_year ? 'y' : size <= 2 ? 'd' : 'x';
    } else if (is_ascii_letter(label[0])) {
      size = run(is_ascii_letter);
      std::string word(label.substr(0, size));
      for (char& letter : word) letter |= 32;
      const auto begins = [&](std::string_view name) {
        return size >= 3 && name.starts_with(word);
      };
      if (word == "q" || word == "w") {
        shape += 'q';
      } else if (word == "t") {
        shape += ' ';
      } else {
        shape += std::ranges::any_of(kMonths, begins) ? 'm' : 'x';
      }
    } else if (label[0] == ' ' || label[0] == ',') {
      size = run([](char c) { return c == ' ' || c == ','; });
      shape += ' ';
    } else {
      shape += label[0];
    }
    label.remove_prefix(size);
  }
  return shape;
}

// It may follow a weekday, and anything may follow it.
bool is_written_time(std::string_view label) {
  constexpr auto kShapes = std::to_array<std::string_view>(
      {"y-d-d", "y/d/d", "y.d.d", "d-d-y", "d/d/y", "d.d.y", "d-d-d", "d/d/d",  "y-d", "y/d",
       "d/y",   "m d y", "d m y", "d-m-y", "d-m-d", "d/m/y", "y-m-d", "dmy",    "m y", "m-y",
       "m-d",   "yqd",   "y-qd",  "y qd",  "qd y",  "d:d",   "d:d:d", "d:d:d.x"});
  const std::string whole = shape_of(label);
  const std::string_view shape = std::string_view(whole).substr(whole.starts_with("x ") ? 2 : 0);
  const auto fits = [&](std::string_view known) {
    return whole == known || (shape.starts_with(known) &&
                              (shape.size() == known.size() || shape[known.size()] == ' '));
  };
  const bool is_duration = label.find(" day") < label.find(':') && label.find(':') < label.size() &&
                           is_digit(label.back());
  // "01.02.20" is a date, and "1.2.20" a version.
  return is_duration || std::ranges::any_of(kShapes, fits) ||
         (shape == "d.d.d" && label.size() == 8);
}

// The labels of one shape.
struct ShapeCount {
  size_t labels = 0;
  const std::string* example = nullptr;
  bool any_point = false;

  void add(const std::string& label) {
    const bool has_point = label.find_first_of(".,") != std::string::npos;
    if (labels++ == 0 || (has_point && !any_point)) example = &label;
    any_point |= has_point;
  }
};

}  // namespace

bool text_holds_dates(const Labels& labels) {
  const auto is_blank = [](const std::string& label) { return without_blanks(label).empty(); };
  const auto is_date = [&](const std::string& label) {
    return is_blank(label) || parse_date(without_blanks(label));
  };
  return std::ranges::all_of(labels, is_date) && !std::ranges::all_of(labels, is_blank);
}

void check_text_categories(const Labels& labels, const std::string& name) {
  const size_t most_strays = std::max(kStrayLabels, labels.size() / 5);
  ShapeCount times;
  ShapeCount strays;
  std::map<std::string, ShapeCount> by_unit;
  for (const std::string& label : labels) {
    const std::string_view text = without_blanks(label);
    const std::optional<std::string> unit = unit_of_number(text);
    if (unit && unit->empty()) {
      by_unit[*unit].add(label);
    } else if (is_written_time(text)) {
      times.add(label);
    } else {
      (unit ? by_unit[*unit] : strays).add(label);
    }
    if (strays.labels + by_unit.size() > most_strays + 2) return;
  }
  const auto check = [&](const ShapeCount& found, const char* what, const char* remedy) {
    const size_t others = labels.size() - found.labels;
    // Two values split as well in either order, but a fraction means that more are to come.
    const bool has_order = found.labels > 2 || (found.any_point && found.labels > 1 && others <= 2);
    if (!has_order || others > most_strays) return;
    refuse(name, " holds ", what, " such as '", *found.example,
           strays.labels > 0 ? "' and text such as '" + *strays.example + "'" : "' as text",
           ". Convert it to ", remedy,
           ", with missing values where there is none; or, if these are categories, give it a "
           "categorical type");
  };
  check(times, "dates or times", "a date or duration type");
  for (const auto& [unit, numbers] : by_unit) check(numbers, "numbers", "numbers");
}

}  // namespace weald
