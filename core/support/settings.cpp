#include "support/settings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "support/error.h"

namespace weald {
namespace {

std::string describe(const Setting& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&value)) return std::to_string(*whole);
  if (const auto* word = std::get_if<std::string>(&value)) return "'" + *word + "'";
  if (const auto* real = std::get_if<double>(&value)) {
    const std::string text = number_text(*real);
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  if (const auto* list = std::get_if<std::vector<double>>(&value)) {
    return "a list of " + std::to_string(list->size()) + " numbers";
  }
  return "no value";
}

}  // namespace

std::string number_text(double number) {
  if (std::abs(number) < 0x1p63 && number == std::trunc(number)) {
    return std::to_string(static_cast<int64_t>(number));
  }
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::optional<double> parse_number(std::string_view text) {
  if (text.find_first_not_of("0123456789+-.eE \t\r\n") != std::string::npos) return std::nullopt;
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double number = 0;
  return stream >> number && (stream >> std::ws).eof() ? std::optional(number) : std::nullopt;
}

void SettingsReader::Entry::refuse(const std::string& accepted) const {
  weald::refuse(name, " must be ", accepted, "; got ", describe(value));
}

bool SettingsReader::Entry::flag(bool absent) const {
  if (!given) return absent;
  if (const auto* number = get<int64_t>(); number != nullptr && (*number == 0 || *number == 1)) {
    return *number == 1;
  }
  if (get<bool>() == nullptr) refuse("true or false");
  return *get<bool>();
}

int64_t SettingsReader::Entry::whole(int64_t absent, int64_t least, int64_t most) const {
  if (!given) return absent;
  const auto* number = get<int64_t>();
  if (number == nullptr || *number < least || *number > most) {
    refuse("an integer from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return *number;
}

double SettingsReader::Entry::real(double absent, double least, double most) const {
  if (!given) return absent;
  double number = std::nan("");
  if (get<int64_t>() != nullptr) number = static_cast<double>(*get<int64_t>());
  if (get<double>() != nullptr) number = *get<double>();
  if (number >= least && number <= most) return number;
  refuse(most == std::numeric_limits<double>::max()
             ? "a finite number of at least " + number_text(least)
             : "a number from " + number_text(least) + " to " + number_text(most));
}

size_t SettingsReader::Entry::choice(const std::vector<std::string>& words) const {
  if (!given) return 0;
  std::string accepted;
  for (size_t i = 0; i < words.size(); ++i) {
    if (is(words[i].c_str())) return i;
    accepted += (i == 0 ? "one of '" : ", '") + words[i] + "'";
  }
  refuse(accepted);
}

SettingsReader::Entry SettingsReader::take(const std::string& name) {
  auto node = unread_.extract(name);
  return {.name = name,
          .value = node.empty() ? Setting() : std::move(node.mapped()),
          .given = !node.empty()};
}

void SettingsReader::refuse_unread() const {
  if (!unread_.empty()) refuse("'", unread_.begin()->first, "' is not an option of this model");
}

}  // namespace weald
