// The spellings of a label that stand for one level.
#pragma once

#include <string>
#include <string_view>

namespace weald {

// Without blanks at its ends. A no-break space is one too.
std::string_view without_blanks(std::string_view text);

// One text for equal values: no blanks at the ends, and numbers, truth values, the edges of
// intervals and the seconds of dates as number_text writes them. Digits alone, such as "007", stay.
std::string plain_spelling(std::string_view label);

// Of a plain spelling: also without letter case, leading zeros, or digits beyond a float's.
std::string loose_spelling(std::string plain);

// Whether two plain spellings differ only in letter case, in leading zeros, or in that one number
// is the other as a float or to 15 digits, which is how R writes levels. Their loose spellings are
// then the same.
bool spelt_alike(const std::string& plain, const std::string& other);

}  // namespace weald
