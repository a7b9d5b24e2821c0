// Options travel from a host to the core by name. The reader checks each against its range and
// refuses any that nobody asked for, so none is silently ignored.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace weald {

// The order of the alternatives is part of the model format.
using Setting =
    std::variant<std::monostate, bool, int64_t, double, std::string, std::vector<double>>;
using Settings = std::map<std::string, Setting>;

// The shortest text that reads back as `number`, whatever the locale. Whole numbers print as such.
std::string number_text(double number);

// The number that all of the text spells, whatever the locale.
std::optional<double> parse_number(std::string_view text);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

class SettingsReader {
 public:
  // The setting `name`, as the host gave it.
  struct Entry {
    std::string name;
    Setting value;
    bool given = true;  // an option that is given must have a value, unless it is one for empty()

    bool empty() const { return std::holds_alternative<std::monostate>(value); }
    template <class T>
    const T* get() const {
      return std::get_if<T>(&value);
    }
    bool is(const char* word) const {
      return get<std::string>() != nullptr && *get<std::string>() == word;
    }
    [[noreturn]] void refuse(const std::string& accepted) const;

    bool flag(bool absent) const;
    int64_t whole(int64_t absent, int64_t least, int64_t most) const;
    double real(double absent, double least,
                double most = std::numeric_limits<double>::max()) const;
    // The position of the value among `words`; the first if absent.
    size_t choice(const std::vector<std::string>& words) const;
  };

  explicit SettingsReader(Settings settings) : unread_(std::move(settings)) {}

  // An absent setting is empty.
  Entry take(const std::string& name);
  void refuse_unread() const;

 private:
  Settings unread_;
};

}  // namespace weald
