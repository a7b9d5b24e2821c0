#include "frame/dates.h"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "support/settings.h"

namespace weald {
namespace {

constexpr int64_t kDaySeconds = 86'400;
constexpr int64_t kMillion = 1'000'000;

// Takes fields from the front of a text. After a failure, what it returns means nothing.
struct DateFields {
  bool skip(std::string_view start) {
    const bool found = rest.starts_with(start);
    if (found) rest.remove_prefix(start.size());
    return found;
  }
  bool at_digit() const { return !rest.empty() && is_digit(rest.front()); }
  int64_t number(int digits, int64_t most) {
    int64_t value = 0;
    for (; digits > 0 && at_digit(); --digits, rest.remove_prefix(1))
      value = (10 * value) + (rest.front() - '0');
    failed |= digits > 0 || value > most;
    return value;
  }
  int64_t nanoseconds() {
    int64_t value = 0;
    for (int digit = 0; digit < 9; ++digit) value = (10 * value) + (at_digit() ? number(1, 9) : 0);
    return value;
  }
  // The seconds by which the zone is ahead of UTC.
  int64_t zone() {
    skip(" ");
    const bool behind = skip("-");
    if (!behind && !skip("+")) {
      if (!skip("Z")) skip("UTC");
      return 0;
    }
    int64_t seconds = 3600 * number(2, 23);
    if (skip(":") || at_digit()) seconds += 60 * number(2, 59);
    return behind ? -seconds : seconds;
  }

  std::string_view rest;
  bool failed = false;
};

}  // namespace

std::optional<double> parse_date(std::string_view text) {
  if (text.size() < 7 || text[4] != '-') return std::nullopt;
  DateFields in{.rest = text};
  const std::chrono::year year(static_cast<int>(in.number(4, 9999)));
  in.skip("-");
  const std::chrono::month month(in.number(2, 12));
  const bool has_day = in.skip("-");
  const std::chrono::year_month_day date(year, month,
                                         std::chrono::day(has_day ? in.number(2, 31) : 1));
  if (in.failed || !date.ok()) return std::nullopt;
  int64_t seconds = std::chrono::sys_days(date).time_since_epoch().count() * kDaySeconds;
  int64_t nanoseconds = 0;
  if (has_day && (in.skip("T") || in.skip(" "))) {
    seconds += 3600 * in.number(2, 24);
    in.failed |= !in.skip(":");
    seconds += 60 * in.number(2, 59);
    if (in.skip(":")) seconds += in.number(2, 60);
    if (in.skip(".")) nanoseconds = in.nanoseconds();
    seconds -= in.zone();
  }
  if (in.failed || !in.rest.empty()) return std::nullopt;
  // As the hosts round their own dates, so that the text gives the same bits.
  const int64_t microseconds = (seconds * kMillion) + (nanoseconds / 1000);
  return (static_cast<double>(microseconds) / 1e6) +
         (static_cast<double>(nanoseconds % 1000) / 1e9);
}

std::string date_text(double seconds) {
  // Outside the years 0 to 9999.
  if (!(seconds > -6.2e10 && seconds < 2.5e11)) return number_text(seconds);
  const std::chrono::sys_time<std::chrono::microseconds> time(
      std::chrono::microseconds(std::llround(seconds * 1e6)));
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  std::array<char, 80> text{};
  std::snprintf(
      text.data(), text.size(), "%04d-%02u-%02u %02d:%02d:%02d.%06d", static_cast<int>(date.year()),
      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
      static_cast<int>(clock.hours().count()), static_cast<int>(clock.minutes().count()),
      static_cast<int>(clock.seconds().count()), static_cast<int>(clock.subseconds().count()));
  const std::string_view whole(text.data());
  if (time == midnight) return std::string(whole.substr(0, whole.find(' ')));
  return std::string(
      whole.substr(0, clock.subseconds().count() == 0 ? whole.find('.') : whole.size()));
}

}  // namespace weald
