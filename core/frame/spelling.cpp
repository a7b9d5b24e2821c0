#include "frame/spelling.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "frame/dates.h"
#include "support/settings.h"

namespace weald {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

// Whole numbers are compared as text, since identifiers may have more digits than a double.
std::optional<double> number_unless_whole(std::string_view text) {
  return all_digits(text.substr(text.starts_with('-') ? 1 : 0)) ? std::nullopt : parse_number(text);
}

// Capitals from `first` to `last`, `step` apart, whose small letters are `shift` further on.
struct Capitals {
  unsigned first, last, step, shift;
};
constexpr std::array<Capitals, 10> kCapitals = {{{0xc0, 0xd6, 1, 32},  // Latin-1
                                                 {0xd8, 0xde, 1, 32},
                                                 {0x100, 0x12e, 2, 1},  // Latin Extended-A
                                                 {0x139, 0x147, 2, 1},
                                                 {0x14a, 0x176, 2, 1},
                                                 {0x179, 0x17d, 2, 1},
                                                 {0x391, 0x3ab, 1, 32},  // Greek
                                                 {0x3c2, 0x3c2, 1, 1},   // its final sigma
                                                 {0x400, 0x40f, 1, 80},  // Cyrillic
                                                 {0x410, 0x42f, 1, 32}}};

// towlower would make a prediction depend on the locale. Those letters take two bytes of UTF-8.
void fold_case(std::string& text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const unsigned lead = static_cast<unsigned char>(text[i]);
    if (lead >= 'A' && lead <= 'Z') text[i] = static_cast<char>(lead + 32);
    if (lead >> 5 != 6 || i + 1 == text.size()) continue;
    const unsigned code = ((lead & 31) << 6) | (static_cast<unsigned char>(text[++i]) & 63);
    for (const auto& [first, last, step, shift] : kCapitals) {
      if (code < first || code > last || (code - first) % step != 0) continue;
      text[i - 1] = static_cast<char>(0xc0 | ((code + shift) >> 6));
      text[i] = static_cast<char>(0x80 | ((code + shift) & 63));
    }
  }
}

}  // namespace

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view kNoBreak = "\xc2\xa0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreak)))
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreak.size());
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreak)))
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreak.size());
  return text;
}

std::string plain_spelling(std::string_view label) {
  label = without_blanks(label);
  if (label == "TRUE" || label == "True" || label == "true") return "1";
  if (label == "FALSE" || label == "False" || label == "false") return "0";
  const auto plain = [](std::string_view text) {
    // Without a point or a sign, "12e3" is more likely an identifier than a number.
    const bool is_written_out =
        std::ranges::any_of(text, [](char c) { return c == '.' || c == '+' || c == '-'; });
    std::optional<double> value = parse_date(text);
    if (!value && is_written_out) value = number_unless_whole(text);
    return value ? number_text(*value) : std::string(text);
  };
  const bool is_interval = (label.starts_with('(') || label.starts_with('[')) &&
                           (label.ends_with(')') || label.ends_with(']')) &&
                           std::ranges::count(label, ',') == 1;
  if (!is_interval) return plain(label);
  const size_t comma = label.find(',');
  return label.front() + plain(without_blanks(label.substr(1, comma - 1))) + ',' +
         plain(without_blanks(label.substr(comma + 1, label.size() - comma - 2))) + label.back();
}

std::string loose_spelling(std::string plain) {
  if (all_digits(plain))
    return plain.erase(0, std::min(plain.find_first_not_of('0'), plain.size() - 1));
  const std::optional<double> number = number_unless_whole(plain);
  if (number && *number != std::trunc(*number)) return number_text(static_cast<float>(*number));
  fold_case(plain);
  return plain;
}

bool spelt_alike(const std::string& plain, const std::string& other) {
  if (plain == other) return true;
  if (loose_spelling(plain) != loose_spelling(other)) return false;
  const std::optional<double> a = parse_number(plain);
  const std::optional<double> b = parse_number(other);
  return !a || !b || std::abs(*a - *b) <= 1e-14 * std::abs(*a) || static_cast<float>(*a) == *b ||
         static_cast<float>(*b) == *a;
}

}  // namespace weald
