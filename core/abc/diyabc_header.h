// DIYABC's headerRF.txt, as far as it tells what the numbers in a reference table are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frame/table.h"

namespace weald::abc {

struct Header {
  // The historical parameters that vary, then any mutation parameters, then the statistics. Only
  // the table says how many of those last two there are.
  Labels columns;
  size_t historical = 0;
  // For each scenario, the columns of its historical parameters, in the order that it stores them.
  std::vector<std::vector<size_t>> scenarios;
  // For each scenario, how many historical parameters its first line says it has, with constants.
  Labels stated_counts;
};

// `name` is the file's, for messages.
Header parse_header(std::string_view bytes, const std::string& name);

}  // namespace weald::abc
