#include "abc/diyabc_table.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <numeric>
#include <sstream>

#include "abc/diyabc_header.h"
#include "abc/diyabc_text.h"
#include "support/random.h"

namespace weald::abc {
namespace {

constexpr size_t kWord = 4;
constexpr size_t kUnused = SIZE_MAX;

class TableReader {
 public:
  TableReader(Header header, const std::string& header_name, std::istream& in, uint64_t size,
              std::string name)
      : header_(std::move(header)),
        header_name_(printable(header_name)),
        in_(in),
        name_(std::move(name)) {
    records_ = count();
    const size_t scenarios = count();
    if (scenarios != header_.scenarios.size())
      disagree("has ", scenarios, " scenarios, and the header ", header_.scenarios.size());
    for (std::vector<size_t>* counts : {&remaining_, &stored_}) {
      while (counts->size() < scenarios) counts->push_back(count());
    }
    statistics_ = count();
    check_columns();
    check_size(size);
  }

  // `scenario` counts from 1, and is 0 for all.
  ReferenceTable read(size_t scenario, size_t limit, const Job& job) {
    if (scenario > stored_.size())
      refuse_file(name_, "has no scenario ", scenario, "; it has ", stored_.size());
    const size_t rows = std::min(limit, scenario > 0 ? remaining_[scenario - 1] : records_);
    if (rows == 0 && scenario > 0) refuse_file(name_, "has no records of scenario ", scenario);
    ReferenceTable table;
    table.scenario_count = stored_.size();
    const std::vector<size_t> places = name_columns(scenario, table);
    const size_t width = table.parameter_names.size();
    table.parameters.assign(rows * width, std::numeric_limits<double>::quiet_NaN());
    table.statistics.resize(rows * statistics_);
    std::vector<float> values;
    for (size_t record = 1; table.scenarios.size() < rows; ++record) {
      job.throw_if_cancelled();
      const size_t own = next_scenario(record);
      const size_t row = table.scenarios.size();
      values.resize(stored_[own]);
      take(values.data(), values.size());
      take(table.statistics.data() + (row * statistics_), statistics_);
      if (scenario > 0 && own != scenario - 1) continue;
      table.scenarios.push_back(static_cast<int32_t>(own + 1));
      double* out = table.parameters.data() + (row * width);
      const std::vector<size_t>& historical = header_.scenarios[own];
      for (size_t i = 0; i < historical.size(); ++i) out[places[historical[i]]] = values[i];
      std::copy_n(values.data() + values.size() - mutation_, mutation_, out + width - mutation_);
    }
    return table;
  }

 private:
  template <class... Parts>
  [[noreturn]] void disagree(const Parts&... parts) const {
    refuse_file(name_, "disagrees with the header '", header_name_, "': the table ", parts...);
  }

  void take(void* out, size_t words) {
    if (words > 0 &&
        !in_.read(static_cast<char*>(out), static_cast<std::streamsize>(words * kWord)))
      refuse_file(name_, "is truncated: it ends in the middle of a number or a record");
  }
  size_t count() {
    int32_t number = 0;
    take(&number, 1);
    if (number < 0) refuse_file(name_, "is no DIYABC reference table: a count in it is negative");
    return number;
  }
  size_t next_scenario(size_t record) {
    int32_t number = 0;
    take(&number, 1);
    if (number < 1 || number > std::ssize(remaining_) || remaining_[number - 1]-- == 0) {
      refuse_file(name_, "is damaged: record ", record, " is of scenario ", number,
                  ", which does not fit the counts at the start of the file");
    }
    return number - 1;
  }

  // Records may all be padded to the length of the longest. A scenario's own count of its
  // parameters then tells padding from a parameter that the header has lost.
  void check_columns() {
    const size_t after_historical = header_.columns.size() - header_.historical;
    if (statistics_ > after_historical)
      disagree("has ", statistics_, " statistics, and the header only ", after_historical);
    mutation_ = after_historical - statistics_;
    size_t longest = 0;
    for (const auto& historical : header_.scenarios)
      longest = std::max(longest, historical.size() + mutation_);
    const bool is_padded = std::ranges::count(stored_, longest) == std::ssize(stored_);
    for (size_t i = 0; i < stored_.size(); ++i) {
      const size_t historical = header_.scenarios[i].size();
      if (stored_[i] == historical + mutation_) continue;
      if (is_padded && header_.stated_counts[i] == std::to_string(historical)) continue;
      disagree("has ", stored_[i], " parameters and ", statistics_, " statistics in scenario ",
               i + 1, ", and the header ", historical, " historical parameters and ",
               after_historical, " further columns");
    }
  }

  void check_size(uint64_t size) const {
    const size_t total = std::accumulate(remaining_.begin(), remaining_.end(), size_t{0});
    if (total != records_) {
      refuse_file(name_, "is damaged: it counts ", records_,
                  " records, but those of its scenarios add up to ", total);
    }
    Uint128 words = 3 + (2 * stored_.size());
    for (size_t i = 0; i < stored_.size(); ++i)
      words += Uint128{remaining_[i]} * (1 + stored_[i] + statistics_);
    const auto needed = static_cast<uint64_t>(std::min<Uint128>(words * kWord, UINT64_MAX));
    if (size != needed) {
      refuse_file(name_, size < needed ? "is truncated" : "is longer than it says", ": its ",
                  records_, " records take ", needed, " bytes, but it has ", size);
    }
  }

  // Returns where each historical parameter is among those that are kept.
  std::vector<size_t> name_columns(size_t scenario, ReferenceTable& table) const {
    std::vector<size_t> places(header_.historical, scenario > 0 ? kUnused : 0);
    if (scenario > 0) {
      for (const size_t column : header_.scenarios[scenario - 1]) places[column] = 0;
    }
    for (size_t column = 0; column < places.size(); ++column) {
      if (places[column] == kUnused) continue;
      places[column] = table.parameter_names.size();
      table.parameter_names.push_back(header_.columns[column]);
    }
    const std::string* rest = header_.columns.data() + header_.historical;
    table.parameter_names.insert(table.parameter_names.end(), rest, rest + mutation_);
    table.statistic_names.assign(rest + mutation_, rest + mutation_ + statistics_);
    return places;
  }

  Header header_;
  std::string header_name_;
  std::istream& in_;
  std::string name_;
  size_t records_ = 0;
  std::vector<size_t> remaining_;  // records of each scenario, not yet read
  std::vector<size_t> stored_;     // parameters in a record of each scenario
  size_t statistics_ = 0;
  size_t mutation_ = 0;  // parameters, which end every record's
};

ReferenceTable read_records(TableReader table, const Settings& settings, const Job& job) {
  SettingsReader reader(settings);
  const SettingsReader::Entry scenario = reader.take("scenario");
  const SettingsReader::Entry limit = reader.take("limit");
  reader.refuse_unread();
  return table.read(scenario.empty() ? 0 : scenario.whole(0, 1, INT32_MAX),
                    limit.empty() ? SIZE_MAX : limit.whole(0, 1, INT64_MAX), job);
}

}  // namespace

ReferenceTable read_reference_table(const std::filesystem::path& header,
                                    const std::filesystem::path& table, const Settings& settings,
                                    const Job& job) {
  Header parsed = parse_header(read_text(header), header.string());
  const uint64_t size = std::filesystem::file_size(table);
  std::ifstream in(table, std::ios::binary);
  if (!in) {
    throw std::filesystem::filesystem_error("cannot open", table,
                                            std::error_code(errno, std::generic_category()));
  }
  return read_records({std::move(parsed), header.string(), in, size, table.string()}, settings,
                      job);
}

ReferenceTable parse_reference_table(std::string_view header, std::string_view table,
                                     const Settings& settings, const Job& job) {
  std::istringstream in{std::string(table)};
  return read_records(
      {parse_header(header, "headerRF.txt"), "headerRF.txt", in, table.size(), "reftableRF.bin"},
      settings, job);
}

}  // namespace weald::abc
