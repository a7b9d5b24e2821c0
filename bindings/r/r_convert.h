// Moves data between R and the core, and runs the core while R can still be interrupted. R/tables.R
// builds the lists that are read here.
#pragma once

#include <type_traits>
#include <vector>

#include "frame/table.h"
#include "model/model.h"
#include "r_allocation.h"
#include "support/job.h"
#include "support/settings.h"

namespace weald::r {

// The table views R's vectors, so the list must outlive it. NULL gives a table with no columns.
Table to_table(SEXP table);
// For each column of a response that holds classes, the type that the model keeps.
Labels class_types_of(const Table& y);
Labels to_labels(SEXP text);
Rcpp::CharacterVector from_labels(const Labels& labels);
Setting to_setting(SEXP value);
Settings to_settings(const Rcpp::List& values);
Rcpp::List from_settings(const Settings& settings);

// A model is a raw vector that holds its bytes only once something asks for them, as saveRDS does.
void register_model_class(DllInfo* library);
SEXP from_model(Model model);
std::shared_ptr<const Model> to_model(SEXP forest);
// Lets the model of a list from readRDS be checked once, and not by every call.
SEXP adopt_model(SEXP object, R_xlen_t position);
size_t count_nodes(const Model& model);

// `values` is row by row; R's matrices are column by column.
template <class T>
Rcpp::RObject to_matrix(const std::vector<T>& values, size_t rows, size_t columns) {
  Rcpp::Matrix<Rcpp::traits::r_sexptype_traits<T>::rtype> matrix(static_cast<int>(rows),
                                                                 static_cast<int>(columns));
  auto* out = matrix.begin();
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column)
      out[(column * rows) + row] = values[(row * columns) + column];
  }
  return Rcpp::wrap(matrix);
}

// Rows x outputs: the likeliest classes, counted from 0. A regression has no columns.
Rcpp::RObject class_matrix(const Outputs& outputs, const std::vector<double>& predictions,
                           size_t rows);

// Runs work(job) while this thread answers Ctrl-C and tells `on_progress`, if it is a function, how
// far the job is. `threads` is 0 for all.
template <class Work>
auto run(int threads, const Work& work, SEXP on_progress = R_NilValue) {
  Job job = Job::for_host(threads == 0 ? -1 : threads);
  std::invoke_result_t<Work, Job&> result;
  const auto tick = [&] {
    Rcpp::checkUserInterrupt();
    if (on_progress != R_NilValue) Rcpp::Function{on_progress}(static_cast<double>(job.progress()));
  };
  job.supervise([&] { result = work(job); }, tick);
  tick();
  return result;
}

// A .Call entry point for a function: it converts the arguments, the result and any exception.
template <auto kFunction>
struct Entry;
template <class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Entry<kFunction> {
  static SEXP call(std::conditional_t<true, SEXP, Arguments>... arguments) {
    BEGIN_RCPP
    try {
      return Rcpp::wrap(kFunction(Rcpp::as<std::decay_t<Arguments>>(arguments)...));
    } catch (const std::bad_alloc&) {
      throw std::runtime_error("out of memory");
    }
    END_RCPP
  }
  static R_CallMethodDef named(const char* name) {
    return {name, reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(&call)),
            sizeof...(Arguments)};
  }
};

using Entries = std::vector<R_CallMethodDef>;
Entries training_entries();
Entries model_entries();
Entries prediction_entries();
Entries abc_entries();
Entries boosting_entries();

}  // namespace weald::r
