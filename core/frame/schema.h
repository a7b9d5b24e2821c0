// What a model remembers of its predictors: their number, names and kinds, and category labels.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frame/levels.h"
#include "frame/table.h"

namespace weald {

// A predictor that splits as numbers do, but holds dates, durations or ordered categories.
struct ColumnScale {
  ColumnKind kind = ColumnKind::kDate;
  Levels levels = {};  // in their declared order; the trees see each one's place, from 0

  bool operator==(const ColumnScale&) const = default;
};

// Whether there are no names, or they only count the columns from 0.
bool only_count(const std::vector<std::string>& names);

struct Schema {
  size_t columns = 0;
  std::vector<std::string> names;             // one for each column, or none
  std::map<size_t, Levels> categories;        // by column
  std::map<size_t, ColumnScale> scales = {};  // by column; none of them is among `categories`

  // The schema of a training table, with no unordered levels yet. `categorical` lists the columns
  // that have those; without it, the columns' kinds and text decide.
  static Schema of(const Table& table, const std::optional<std::vector<size_t>>& categorical);

  // That of the column's scale, or else kPlain.
  ColumnKind kind_of(size_t column) const;
  // Ordered or not. Null if the column has none.
  const Levels* levels_of(size_t column) const;
  // Gives a column of the numbers that the trees see the labels and the kind that they stand for.
  void annotate(size_t column, ColumnView& view) const;
  // A number that the trees see, as the date, the duration or the ordered level at or below it.
  std::string value_text(size_t column, double value) const;

  // For each predictor, its position among a table's columns: by name if both sides have names
  // (other columns are then passed over), or else in order. Names that only count the columns from
  // 0 match by name if they can.
  std::vector<size_t> locate(const std::vector<std::string>& given, size_t given_columns) const;

  // Refuses a table that does not hold exactly the predictors, in order.
  void check(const Table& table) const;

  bool operator==(const Schema&) const = default;
};

}  // namespace weald
