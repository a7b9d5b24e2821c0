// DIYABC's statobsRF.txt: a line of names, which may be left out, and a line for each observation.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "frame/table.h"

namespace weald::abc {

struct Observed {
  size_t rows = 0;
  size_t columns = 0;
  Labels names;                // one for each column, or none
  std::vector<double> values;  // rows x columns
};

Observed read_observed(const std::filesystem::path& path);
// `name` is the file's, for messages.
Observed parse_observed(std::string_view bytes, const std::string& name = "statobsRF.txt");

}  // namespace weald::abc
