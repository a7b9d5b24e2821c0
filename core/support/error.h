// The core reports bad input with std::invalid_argument and file trouble with
// std::filesystem::filesystem_error. Each binding translates them once.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>

namespace weald {

// Throws std::invalid_argument with the parts joined into one sentence.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

}  // namespace weald
