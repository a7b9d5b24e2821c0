#include "abc/abc_parameters.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "support/error.h"
#include "support/settings.h"

namespace weald::abc {
namespace {

constexpr size_t kListedNames = 30;
// Squared errors, and sums of billions of them, must not overflow.
constexpr double kLargestValue = 1e140;

std::string trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::vector<double> read_parameter(const Table& table, size_t column, const std::string& name) {
  if (table.columns[column].labels)
    refuse("the parameter '", name, "' holds text or categories, and not numbers");
  if (is_time(table.columns[column].kind))
    refuse("the parameter '", name, "' holds dates or durations, and not numbers");
  return table.read(column);
}

std::optional<std::vector<double>> find_named(const Table& table, const Labels& names,
                                              const std::string& name) {
  const size_t column = std::ranges::find(names, name) - names.begin();
  if (column == names.size()) return std::nullopt;
  if (std::ranges::count(names, name) > 1) refuse("more than one parameter is named '", name, "'");
  return read_parameter(table, column, name);
}

double combine(double a, char operation, double b) {
  if (operation == '+') return a + b;
  if (operation == '-') return a - b;
  return operation == '*' ? a * b : a / b;
}

// A name may itself hold an operator, so each one is tried in turn.
std::vector<double> evaluate(const Table& table, const Labels& names, const std::string& text) {
  if (auto whole = find_named(table, names, text)) return *whole;
  std::string unknown = trimmed(text);
  if (auto whole = find_named(table, names, unknown)) return *whole;
  for (size_t at = 0; (at = text.find_first_of("+-*/", at)) != std::string::npos; ++at) {
    const std::string sides[] = {trimmed(text.substr(0, at)), trimmed(text.substr(at + 1))};
    auto left = find_named(table, names, sides[0]);
    const auto right = find_named(table, names, sides[1]);
    if (left && right) {
      std::ranges::transform(*left, *right, left->begin(),
                             [&](double a, double b) { return combine(a, text[at], b); });
      return *left;
    }
    if (left || right) unknown = sides[left ? 1 : 0];
  }
  std::string listed;
  for (size_t i = 0; i < std::min(names.size(), kListedNames); ++i)
    listed += (i > 0 ? ", '" : "'") + names[i] + "'";
  refuse("there is no parameter named '", unknown, "'; give one of ", listed,
         names.size() > kListedNames ? " and others" : "", ", or two joined by + - * or /");
}

void check_values(const Parameter& parameter, size_t first_row) {
  const std::vector<double>& values = parameter.values;
  const auto bad = std::ranges::find_if_not(
      values, [](double value) { return std::abs(value) <= kLargestValue; });
  if (bad == values.end()) return;
  const size_t row = bad - values.begin() + first_row;
  if (std::isnan(*bad)) {
    refuse("the parameter '", parameter.name, "' has no value in row ", row,
           "; keep only the simulations of a model that has it");
  }
  refuse("the parameter '", parameter.name, "' is ", number_text(*bad), " in row ", row,
         "; the limit is ", number_text(kLargestValue), " either side of zero");
}

}  // namespace

std::vector<Parameter> evaluate_parameters(const Table& table, const Labels& expressions) {
  if (table.columns.empty()) refuse("there is no dense column of parameter values");
  Labels names = table.names;
  while (names.size() < table.width())
    names.push_back(table.width() == 1 ? "parameter"
                                       : std::string("P").append(std::to_string(names.size() + 1)));
  const Labels& wanted = expressions.empty() ? names : expressions;
  std::vector<Parameter> parameters;
  for (const std::string& text : wanted) {
    parameters.push_back({.name = text, .values = evaluate(table, names, text)});
    if (std::ranges::count(wanted, text) > 1) refuse("'", text, "' is asked for more than once");
    check_values(parameters.back(), table.first_row);
  }
  return parameters;
}

}  // namespace weald::abc
