#include "frame/schema.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <unordered_set>

#include "frame/dates.h"
#include "frame/text_column.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald {
namespace {

void check_width(size_t given, size_t expected) {
  if (given != expected) {
    refuse("X has ", given, " features, but weald is expecting ", expected, " features as input");
  }
}

bool match_in_order(const std::vector<std::string>& own, const std::vector<std::string>& given) {
  if (own.empty() || given.empty() || own == given) return true;
  if (!only_count(own) && !only_count(given)) return false;
  const std::unordered_set<std::string_view> offered(given.begin(), given.end());
  return !std::ranges::all_of(own, [&](const std::string& name) { return offered.contains(name); });
}

}  // namespace

bool only_count(const std::vector<std::string>& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] != std::to_string(i)) return false;
  }
  return true;
}

Schema Schema::of(const Table& table, const std::optional<std::vector<size_t>>& categorical) {
  Schema schema{.columns = table.width(), .names = table.names, .categories = {}};
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : table.names) {
    if (!seen.insert(name).second) refuse("X has more than one column named '", name, "'");
  }
  for (const size_t column : categorical.value_or(std::vector<size_t>())) schema.categories[column];
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const ColumnView& view = table.columns[column];
    if ((!view.labels && !is_time(view.kind)) || schema.categories.contains(column)) continue;
    if (!view.labels) {
      schema.scales[column] = {.kind = view.kind};
    } else if (view.kind == ColumnKind::kOrdered) {
      // All levels are declared, so a new one is as unlikely as the rows can show.
      const double unknown_share = 1 / (static_cast<double>(table.rows) + 1);
      schema.scales[column] = {.kind = view.kind,
                               .levels = Levels(*view.labels, {}, unknown_share)};
    } else if (view.kind == ColumnKind::kText && text_holds_dates(*view.labels)) {
      schema.scales[column] = {.kind = ColumnKind::kDate};
    } else if (!categorical) {
      if (view.kind == ColumnKind::kText)
        check_text_categories(*view.labels, describe_column(table.names, column));
      schema.categories[column];
    }
  }
  return schema;
}

ColumnKind Schema::kind_of(size_t column) const {
  const auto scale = scales.find(column);
  return scale == scales.end() ? ColumnKind::kPlain : scale->second.kind;
}

const Levels* Schema::levels_of(size_t column) const {
  if (const auto found = categories.find(column); found != categories.end()) return &found->second;
  return kind_of(column) == ColumnKind::kOrdered ? &scales.at(column).levels : nullptr;
}

void Schema::annotate(size_t column, ColumnView& view) const {
  view.kind = kind_of(column);
  if (const Levels* levels = levels_of(column))
    view.labels = std::make_shared<const Labels>(levels->labels());
}

std::string Schema::value_text(size_t column, double value) const {
  const ColumnKind kind = kind_of(column);
  if (kind == ColumnKind::kDate) return date_text(value);
  if (kind == ColumnKind::kDuration) return number_text(value) + " s";
  const Levels* levels = levels_of(column);
  const bool is_level =
      levels != nullptr && value >= 0 && value < static_cast<double>(levels->labels().size());
  return is_level ? levels->labels()[static_cast<size_t>(value)] : number_text(value);
}

std::vector<size_t> Schema::locate(const std::vector<std::string>& given,
                                   size_t given_columns) const {
  std::vector<size_t> positions(columns);
  if (match_in_order(names, given)) {
    check_width(given_columns, columns);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  std::unordered_multimap<std::string_view, size_t> by_name;
  for (size_t i = 0; i < given.size(); ++i) by_name.emplace(given[i], i);
  for (size_t column = 0; column < columns; ++column) {
    const std::string& name = names[column];
    const size_t found = by_name.count(name);
    if (found == 0) refuse("X has no column named '", name, "', which the model was trained on");
    if (found > 1) refuse("X has more than one column named '", name, "'");
    positions[column] = by_name.find(name)->second;
  }
  return positions;
}

void Schema::check(const Table& table) const {
  check_width(table.width(), columns);
  if (!match_in_order(names, table.names)) {
    refuse("the columns of X are not the model's, in the model's order");
  }
  if ((table.sparse || table.on_gpu) && !scales.empty()) {
    refuse(describe_column(names, scales.begin()->first),
           " holds dates, durations or ordered levels in this model, so X must be a table that has "
           "such columns, and not a sparse or GPU matrix");
  }
}

}  // namespace weald
