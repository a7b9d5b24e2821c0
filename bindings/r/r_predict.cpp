// Everything that scores or explains rows.
#include "device/gpu_library.h"
#include "forest/intervals.h"
#include "forest/neighbours.h"
#include "forest/out_of_bag.h"
#include "forest/permutation_importance.h"
#include "forest/quantiles.h"
#include "forest/score.h"
#include "forest/shap.h"
#include "forest/unscored_rows.h"
#include "model/predict.h"
#include "r_convert.h"

namespace weald::r {
namespace {

using Rcpp::Named;

// A model and some rows for it.
struct Rows {
  Rows(SEXP forest, SEXP x) : owner(to_model(forest)), model(*owner), table(to_table(x)) {}

  std::shared_ptr<const Model> owner;
  const Model& model;
  Table table;
};

Scoring to_scoring(const Rcpp::List& given) {
  Scoring scoring{.out_of_bag = Rcpp::as<bool>(given["bagging"]),
                  .stops_at_unseen = Rcpp::as<bool>(given["trap"])};
  if (given.containsElementNamed("column")) {
    scoring.shuffled_column = Rcpp::as<size_t>(given["column"]) - 1;
    scoring.shuffle = Rcpp::as<size_t>(given["shuffle"]);
  }
  return scoring;
}

Rcpp::List score(SEXP forest, SEXP x, const Rcpp::List& how, bool with_nodes, int threads) {
  const Rows rows(forest, x);
  const Scoring scoring = to_scoring(how);
  const Outputs& outputs = rows.model.outputs;
  const bool on_gpu = how.containsElementNamed("device") &&
                      gpu::is_wanted({.name = "device", .value = to_setting(how["device"])});
  const Report found = run(threads, [&](Job& job) {
    return (on_gpu ? report_on_gpu : report)(rows.model, rows.table, scoring, with_nodes, job);
  });
  return Rcpp::List::create(
      Named("values") = to_matrix(found.predictions, rows.table.rows, outputs.width()),
      Named("classes") = class_matrix(outputs, found.predictions, rows.table.rows),
      Named("votes") = to_matrix(found.votes, rows.table.rows,
                                 outputs.classes.size() == 1 ? outputs.width() : 0),
      Named("nodes") = found.nodes);
}

Rcpp::List find_quantiles(SEXP forest, SEXP x, const Rcpp::List& how,
                          const std::vector<double>& levels, int threads) {
  const Rows rows(forest, x);
  const Scoring scoring = to_scoring(how);
  const Quantiles found = run(
      threads, [&](Job& job) { return quantiles(rows.model, rows.table, levels, scoring, job); });
  return Rcpp::List::create(Named("values") = to_matrix(found.values, rows.table.rows,
                                                        rows.model.outputs.count * levels.size()),
                            Named("mean_levels") = found.mean_levels);
}

SEXP intervals(SEXP forest, SEXP x, double coverage, int threads) {
  const Rows rows(forest, x);
  return to_matrix(
      run(threads,
          [&](Job& job) { return predict_intervals(rows.model, rows.table, coverage, job); }),
      rows.table.rows, 2);
}

SEXP weights(SEXP forest, const Rcpp::IntegerMatrix& nodes) {
  const auto model = to_model(forest);
  Rcpp::NumericMatrix result(nodes.nrow(), static_cast<int>(count_training_rows(*model)));
  const std::span<const int32_t> given(nodes.begin(), nodes.size());
  double* out = result.begin();
  run(1, [&, rows = nodes.nrow()](Job& job) {
    weights_from_nodes(*model, given, rows, job, out);
    return true;
  });
  return result;
}

Rcpp::List shap(SEXP forest, SEXP x, int threads) {
  const Rows rows(forest, x);
  return Rcpp::List::create(
      Named("values") =
          run(threads, [&](Job& job) { return shap_values(rows.model, rows.table, job); }),
      Named("expected") = expected_values(rows.model));
}

Rcpp::List shuffled_importance(SEXP forest, SEXP x, SEXP y, int threads) {
  const Rows rows(forest, x);
  const Target target(to_table(y), true);
  const PermutationImportance found = run(threads, [&](Job& job) {
    return permutation_importance(rows.model, rows.table, target, job);
  });
  return Rcpp::List::create(Named("mean") = found.mean,
                            Named("standardError") = found.standard_error,
                            Named("bias") = from_labels({found.bias}));
}

Rcpp::List curve(SEXP forest, SEXP x, SEXP y, int threads) {
  const Rows rows(forest, x);
  const Target target(to_table(y), true);
  const OutOfBagCurve found =
      run(threads, [&](Job& job) { return out_of_bag_curve(rows.model, rows.table, target, job); });
  return Rcpp::List::create(Named("errors") = found.errors,
                            Named("bias") = from_labels({found.bias}));
}

Rcpp::CharacterVector unscored_bias(SEXP forest, SEXP y, const Rcpp::LogicalVector& unscored) {
  const auto is_unscored = [&](size_t row) { return unscored.at(row) != 0; };
  return from_labels(
      {bias_from_unscored(*to_model(forest), Target(to_table(y), true), is_unscored)});
}

double explained_share(SEXP y, const std::vector<double>& predictions) {
  return weald::score(Target(to_table(y), true), predictions);
}

}  // namespace

Entries prediction_entries() {
  return {Entry<score>::named("score"),
          Entry<find_quantiles>::named("quantiles"),
          Entry<intervals>::named("intervals"),
          Entry<weights>::named("weights"),
          Entry<shap>::named("shap"),
          Entry<shuffled_importance>::named("permutation_importance"),
          Entry<curve>::named("curve"),
          Entry<unscored_bias>::named("unscored_bias"),
          Entry<explained_share>::named("r_squared")};
}

}  // namespace weald::r
