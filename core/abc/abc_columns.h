// The predictors of an ABC analysis: the summary statistics, and the axes and noise added to them.
// The simulations and the observations have the same columns, each of finite floats or doubles.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "frame/table.h"
#include "support/job.h"

namespace weald::abc {

// Calls use(column, first_row, values) for every stretch of every column, a column's in order and
// on one thread. A table that is laid out by row is read a cache line at a time.
void for_each_stretch(const Table& table, Job& job,
                      const std::function<void(size_t, size_t, std::span<const double>)>& use);

// Copies some rows of a column of floats or doubles to out[0], out[step], ...
void read_rows(const ColumnView& column, std::span<const uint32_t> rows, double* out, size_t step);

// Of each row's values in the leading columns.
std::vector<uint64_t> hash_rows(const Table& table, size_t columns, Job& job);

class Columns {
 public:
  // Matches the observations' columns by name if both tables have names. `kept` lists the
  // simulations to use, ascending; none means all.
  Columns(const Table& stats, const Table& observed, std::span<const uint32_t> kept, Job& job);
  Columns(const Columns&) = delete;

  const Table& simulated() const { return simulated_; }
  const Table& observed() const { return observed_; }
  const Labels& names() const { return names_; }

  // These return the positions of the new columns.
  size_t add(const std::string& name, std::vector<double> simulated, std::vector<double> observed);
  // An observation's noise depends on its statistics, and not on its place among the others.
  std::vector<size_t> add_noise(size_t count, uint64_t seed, Job& job);

 private:
  void copy_rows(const Table& stats, std::span<const uint32_t> kept, Job& job);
  ColumnView own(std::vector<double> values);

  size_t statistics_;
  Table simulated_;
  Table observed_;
  Labels names_;
  std::deque<std::vector<double>> doubles_;
  std::deque<std::vector<float>> floats_;
};

}  // namespace weald::abc
