#include "abc/abc_columns.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "frame/views.h"
#include "support/error.h"
#include "support/random.h"

namespace weald::abc {
namespace {

constexpr uint64_t kNoiseTree = UINT64_MAX;  // no tree has this index

void check_dense(const Table& table, const std::string& name) {
  if (table.sparse) refuse(name, " is sparse; convert it to a dense matrix");
  if (table.rows == 0) refuse(name, " has no rows");
  if (table.columns.empty()) refuse(name, " has no columns");
  check_size(table.rows, table.width());
}

// `name` is the argument's.
void check_finite(const Table& table, const std::string& name, Job& job) {
  check_dense(table, name);
  const auto describe = [&](size_t column) {
    return describe_column(table.names, column + (table.names.empty() ? table.first_row : 0));
  };
  for (size_t column = 0; column < table.width(); ++column) {
    if (table.columns[column].labels)
      refuse(name, " must hold numbers, but ", describe(column), " holds text or categories");
    if (is_time(table.columns[column].kind))
      refuse(name, " must hold numbers, but ", describe(column), " holds dates or durations");
  }
  for_each_stretch(table, job, [&](size_t column, size_t first, std::span<const double> values) {
    const auto bad = std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); });
    if (bad == values.end()) return;
    refuse(name, " has ", std::isnan(*bad) ? "a missing value" : "an infinite value", " in row ",
           first + (bad - values.begin()) + table.first_row, " of ", describe(column));
  });
}

// Where each statistic is among the observations' columns.
std::vector<size_t> locate(const Table& stats, const Table& observed) {
  std::vector<size_t> positions(stats.width());
  std::iota(positions.begin(), positions.end(), 0);
  if (stats.names.empty() || observed.names.empty()) {
    if (observed.width() != stats.width())
      refuse("observed has ", observed.width(), " statistics, but stats has ", stats.width());
    return positions;
  }
  std::unordered_multimap<std::string_view, size_t> by_name;
  for (size_t i = 0; i < observed.names.size(); ++i) by_name.emplace(observed.names[i], i);
  std::unordered_map<std::string_view, size_t> uses;
  for (size_t& position : positions) {
    const std::string& name = stats.names[position];
    if (++uses[name] > 1) refuse("stats has more than one statistic named '", name, "'");
    if (!by_name.contains(name)) refuse("observed has no statistic named '", name, "'");
    if (by_name.count(name) > 1) refuse("observed has more than one statistic named '", name, "'");
    position = by_name.find(name)->second;
  }
  return positions;
}

}  // namespace

void for_each_stretch(const Table& table, Job& job,
                      const std::function<void(size_t, size_t, std::span<const double>)>& use) {
  constexpr size_t kColumns = 16;
  const size_t tasks = (table.width() + kColumns - 1) / kColumns;
  job.parallel_for(tasks, table.rows * table.width() / 8, [&](size_t task, size_t /*worker*/) {
    std::array<double, 256> values{};
    const size_t end = std::min(table.width(), (task + 1) * kColumns);
    for (size_t first = 0; first < table.rows; first += values.size()) {
      job.throw_if_cancelled();
      const size_t rows = std::min(values.size(), table.rows - first);
      for (size_t column = task * kColumns; column < end; ++column) {
        read_values(table.columns[column], first, rows, values.data(), 1);
        use(column, first, {values.data(), rows});
      }
    }
  });
}

void read_rows(const ColumnView& column, std::span<const uint32_t> rows, double* out, size_t step) {
  const auto read_as = [&](auto value) {
    for (size_t i = 0; i < rows.size(); ++i) {
      std::memcpy(&value, column.data + (rows[i] * column.stride), sizeof value);
      out[i * step] = value;
    }
  };
  column.type == ValueType::kFloat32 ? read_as(float{}) : read_as(double{});
}

std::vector<uint64_t> hash_rows(const Table& table, size_t columns, Job& job) {
  constexpr size_t kRows = 256;
  std::vector<uint64_t> hashes(table.rows);
  const size_t tasks = (table.rows + kRows - 1) / kRows;
  job.parallel_for(tasks, table.rows * columns / 4, [&](size_t task, size_t /*worker*/) {
    const auto own =
        std::span(hashes).subspan(task * kRows, std::min(kRows, table.rows - (task * kRows)));
    std::array<double, kRows> values{};
    for (size_t column = 0; column < columns; ++column) {
      read_values(table.columns[column], task * kRows, own.size(), values.data(), 1);
      for (size_t i = 0; i < own.size(); ++i)
        own[i] = mix(own[i] + kGoldenGamma) ^ std::bit_cast<uint64_t>(values[i] + 0.0);
    }
  });
  return hashes;
}

Columns::Columns(const Table& stats, const Table& observed, std::span<const uint32_t> kept,
                 Job& job)
    : statistics_(stats.width()), names_(stats.names) {
  check_dense(stats, "stats");
  check_dense(observed, "observed");
  Table matched = observed.select(locate(stats, observed));
  matched.first_row = observed.first_row;
  check_finite(matched, "observed", job);
  check_finite(stats, "stats", job);
  observed_.rows = observed.rows;
  observed_.first_row = observed.first_row;
  for (size_t column = 0; column < statistics_; ++column) {
    observed_.columns.push_back(own(matched.read(column)));
    if (stats.names.empty()) names_.push_back(std::string("S").append(std::to_string(column + 1)));
  }
  simulated_.rows = stats.rows;
  simulated_.columns = stats.columns;
  copy_rows(stats, kept, job);
}

// Of every column if only some rows are kept, and otherwise of those that hold integers.
void Columns::copy_rows(const Table& stats, std::span<const uint32_t> kept, Job& job) {
  const bool keeps_all = kept.empty() || kept.size() == stats.rows;
  simulated_.rows = keeps_all ? stats.rows : kept.size();
  struct Copy {
    float* floats = nullptr;
    double* doubles = nullptr;
    size_t done = 0;
  };
  std::vector<Copy> copies;
  Table sources{.rows = stats.rows, .columns = {}, .names = {}};
  for (ColumnView& column : simulated_.columns) {
    if (keeps_all && (column.type == ValueType::kFloat32 || column.type == ValueType::kFloat64))
      continue;
    sources.columns.push_back(column);
    if (column.fits_float()) {
      column = column_of(floats_.emplace_back(simulated_.rows).data());
      copies.push_back({.floats = floats_.back().data()});
    } else {
      column = column_of(doubles_.emplace_back(simulated_.rows).data());
      copies.push_back({.doubles = doubles_.back().data()});
    }
  }
  for_each_stretch(sources, job, [&](size_t column, size_t first, std::span<const double> values) {
    auto& [floats, doubles, done] = copies[column];
    for (; done < simulated_.rows; ++done) {
      const size_t place = (keeps_all ? done : kept[done]) - first;
      if (place >= values.size()) break;
      if (floats != nullptr) {
        floats[done] = static_cast<float>(values[place]);
      } else {
        doubles[done] = values[place];
      }
    }
  });
}

ColumnView Columns::own(std::vector<double> values) {
  return column_of(doubles_.emplace_back(std::move(values)).data());
}

size_t Columns::add(const std::string& name, std::vector<double> simulated,
                    std::vector<double> observed) {
  if (std::count(names_.data(), names_.data() + statistics_, name) > 0)
    refuse("stats has a statistic named '", name, "', as does a column that is added; rename it");
  names_.push_back(name);
  simulated_.columns.push_back(own(std::move(simulated)));
  observed_.columns.push_back(own(std::move(observed)));
  return names_.size() - 1;
}

std::vector<size_t> Columns::add_noise(size_t count, uint64_t seed, Job& job) {
  const std::vector<uint64_t> hashes = hash_rows(observed_, statistics_, job);
  std::vector<size_t> positions;
  for (size_t column = 0; column < count; ++column) {
    const RandomKey key = RandomKey::of_tree(seed, kNoiseTree).branch(column);
    std::vector<double> simulated(simulated_.rows);
    for (size_t row = 0; row < simulated.size(); ++row) simulated[row] = key.unit(row);
    std::vector<double> observed(observed_.rows);
    for (size_t row = 0; row < observed.size(); ++row)
      observed[row] = key.branch(hashes[row]).unit(0);
    positions.push_back(
        add("NOISE" + std::to_string(column + 1), std::move(simulated), std::move(observed)));
  }
  return positions;
}

}  // namespace weald::abc
