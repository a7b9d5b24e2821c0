// Reads any bytes as observations, and as a header and a table with a zero byte between them.
#include <cstdint>
#include <string_view>

#include "abc/diyabc_observed.h"
#include "abc/diyabc_table.h"
#include "refusable.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace weald;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  refusable([&] {
    const abc::Observed observed = abc::parse_observed(bytes);
    if (observed.values.size() != observed.rows * observed.columns) __builtin_trap();
  });
  const size_t end = bytes.find('\0');
  if (end == std::string_view::npos) return 0;
  for (const Settings& settings :
       {Settings(), Settings{{"scenario", int64_t{2}}, {"limit", int64_t{3}}}}) {
    refusable([&] {
      const abc::ReferenceTable table =
          abc::parse_reference_table(bytes.substr(0, end), bytes.substr(end + 1), settings, Job(1));
      const size_t rows = table.scenarios.size();
      if (table.parameters.size() != rows * table.parameter_names.size() ||
          table.statistics.size() != rows * table.statistic_names.size())
        __builtin_trap();
    });
  }
  return 0;
}
