#include "r_convert.h"

#include <cmath>

#include "model/predict.h"
#include "support/error.h"

namespace weald::r {
namespace {

ColumnView view_of(SEXP values) {
  if (TYPEOF(values) == REALSXP) {
    return {.data = reinterpret_cast<const char*>(REAL_RO(values)),
            .stride = sizeof(double),
            .type = ValueType::kFloat64,
            .labels = nullptr};
  }
  if (TYPEOF(values) != INTSXP) refuse("the core reads only double and integer vectors");
  return {.data = reinterpret_cast<const char*>(INTEGER_RO(values)),
          .stride = sizeof(int),
          .type = ValueType::kInt32,
          .labels = nullptr};
}

void add_columns(const Rcpp::List& part, Table& table) {
  SEXP values = part["values"];
  const auto columns = Rcpp::as<size_t>(part["columns"]);
  if (static_cast<size_t>(Rf_xlength(values)) != columns * table.rows)
    refuse("every column must have ", table.rows, " values");
  check_size(table.rows, table.columns.size() + columns);
  ColumnView column = view_of(values);
  if (SEXP labels = part["labels"]; labels != R_NilValue)
    column.labels = std::make_shared<const Labels>(to_labels(labels));
  column.kind = column_kind(Rcpp::as<std::string>(part["kind"]));
  for (size_t i = 0; i < columns; ++i, column.data += column.stride * table.rows)
    table.columns.push_back(column);
}

std::shared_ptr<const SparseRows> to_sparse(const Rcpp::S4& matrix) {
  const Rcpp::IntegerVector shape = matrix.slot("Dim");
  SEXP starts = matrix.slot("p");
  SEXP indices = matrix.slot("i");
  SEXP values = matrix.slot("x");
  if (Rf_xlength(starts) != shape.at(1) + R_xlen_t{1})
    refuse("the slots of the sparse matrix X do not fit its shape");
  return std::make_shared<const SparseRows>(shape.at(0), shape.at(1), true, view_of(starts),
                                            view_of(indices), view_of(values),
                                            std::min(Rf_xlength(indices), Rf_xlength(values)));
}

}  // namespace

Table to_table(SEXP given) {
  Table table;
  table.first_row = 1;
  if (given == R_NilValue) return table;
  const Rcpp::List fields(given);
  table.rows = Rcpp::as<size_t>(fields["rows"]);
  table.names = to_labels(fields["names"]);
  if (SEXP sparse = fields["sparse"]; sparse != R_NilValue) table.sparse = to_sparse(sparse);
  const Rcpp::List parts = fields["parts"];
  for (SEXP part : parts) add_columns(part, table);
  if (!table.names.empty() && table.names.size() != table.width())
    refuse("the names do not fit the columns");
  return table;
}

Labels class_types_of(const Table& y) {
  Labels types;
  for (const ColumnView& column : y.columns) {
    if (column.labels) types.emplace_back(column.kind == ColumnKind::kOrdered ? "ordered" : "str");
  }
  return types;
}

// The text must be UTF-8 already.
Labels to_labels(SEXP text) { return text == R_NilValue ? Labels() : Rcpp::as<Labels>(text); }

Rcpp::CharacterVector from_labels(const Labels& labels) {
  Rcpp::CharacterVector text(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i].find('\0') != std::string::npos)
      refuse("the model has a label with a NUL character, which R cannot hold");
    text[i] = Rf_mkCharLenCE(labels[i].data(), static_cast<int>(labels[i].size()), CE_UTF8);
  }
  return text;
}

Rcpp::RObject class_matrix(const Outputs& outputs, const std::vector<double>& predictions,
                           size_t rows) {
  const std::vector<int64_t> classes =
      outputs.classifies() ? likeliest_classes(outputs, predictions) : std::vector<int64_t>();
  return to_matrix(std::vector<int>(classes.begin(), classes.end()), rows, outputs.classes.size());
}

// A list of one vector is a list of numbers. A number of class "whole" is an integer, if it can be.
Setting to_setting(SEXP value) {
  if (value == R_NilValue) return {};
  if (TYPEOF(value) == VECSXP) return Rcpp::as<std::vector<double>>(Rcpp::List(value).at(0));
  if (TYPEOF(value) == STRSXP) return Rcpp::as<std::string>(value);
  if (TYPEOF(value) == LGLSXP) return Rcpp::as<bool>(value);
  const auto number = Rcpp::as<double>(value);
  const bool whole =
      Rf_inherits(value, "whole") && number == std::trunc(number) && std::abs(number) < 0x1p63;
  return whole ? Setting(static_cast<int64_t>(number)) : Setting(number);
}

Settings to_settings(const Rcpp::List& values) {
  Settings settings;
  const Labels names = to_labels(values.names());
  for (size_t i = 0; i < names.size(); ++i) settings[names[i]] = to_setting(values[i]);
  return settings;
}

Rcpp::List from_settings(const Settings& settings) {
  Rcpp::List values;
  for (const auto& [name, setting] : settings) {
    const auto add = [&, key = name]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, int64_t>) {
        values[key] = static_cast<double>(value);
      } else if constexpr (!std::is_same_v<T, std::monostate>) {
        values[key] = value;
      }
    };
    std::visit(add, setting);
  }
  return values;
}

}  // namespace weald::r
