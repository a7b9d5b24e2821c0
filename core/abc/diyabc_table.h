// DIYABC's reference table, reftableRF.bin. docs/abc.md describes the format.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "frame/table.h"
#include "support/job.h"
#include "support/settings.h"

namespace weald::abc {

struct ReferenceTable {
  size_t scenario_count = 0;       // that the header describes
  std::vector<int32_t> scenarios;  // of each record, from 1
  Labels parameter_names;
  std::vector<double> parameters;  // records x parameters; NaN where the scenario has none
  Labels statistic_names;
  std::vector<float> statistics;  // records x statistics
};

// The setting `scenario` keeps only its records and parameters, and `limit` only the first so many
// of the records that would be kept. Nothing is allocated that the table's size does not bear out.
ReferenceTable read_reference_table(const std::filesystem::path& header,
                                    const std::filesystem::path& table, const Settings& settings,
                                    const Job& job);
// The same, from the files' bytes.
ReferenceTable parse_reference_table(std::string_view header, std::string_view table,
                                     const Settings& settings, const Job& job);

}  // namespace weald::abc
