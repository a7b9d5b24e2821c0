#include "frame/schema.h"

#include <numeric>
#include <string_view>
#include <unordered_set>

#include "support/error.h"

namespace weald {
namespace {

void check_width(size_t given, size_t expected) {
  if (given != expected) {
    refuse("X has ", given, " features, but weald is expecting ", expected, " features as input");
  }
}

}  // namespace

uint32_t Levels::add(const std::string& label) {
  const auto [entry, added] = numbers_.try_emplace(label, static_cast<uint32_t>(labels_.size()));
  if (added) labels_.push_back(label);
  return entry->second;
}

std::optional<uint32_t> Levels::find(const std::string& label) const {
  const auto entry = numbers_.find(label);
  return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
}

Schema Schema::of(const Table& table, const std::optional<std::vector<size_t>>& categorical) {
  Schema schema{.columns = table.width(), .names = table.names, .categories = {}};
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : table.names) {
    if (!seen.insert(name).second) refuse("X has more than one column named '", name, "'");
  }
  if (categorical) {
    for (const size_t column : *categorical) schema.categories[column];
  } else {
    for (size_t column = 0; column < table.columns.size(); ++column) {
      if (table.columns[column].is_text) check_not_numbers(table, column);
      if (table.columns[column].labels) schema.categories[column];
    }
  }
  return schema;
}

std::vector<size_t> Schema::locate(const std::vector<std::string>& given,
                                   size_t given_columns) const {
  std::vector<size_t> positions(columns);
  if (names.empty() || given.empty() || given == names) {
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
  if (!names.empty() && !table.names.empty() && table.names != names) {
    refuse("the columns of X are not the model's, in the model's order");
  }
}

}  // namespace weald
