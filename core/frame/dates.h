// Dates as ISO 8601 text, and as the seconds since 1970-01-01 00:00 UTC that the trees split on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weald {

// From "2020-03" to "2020-03-01T09:30:15.25+01:00". A time without a zone is in UTC.
std::optional<double> parse_date(std::string_view text);

// In UTC, to the microsecond, and without a time of day at midnight.
std::string date_text(double seconds);

}  // namespace weald
