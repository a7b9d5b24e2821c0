// Fitting boosted models, and what only they can do.
#include "boost/user_loss.h"
#include "model/predict.h"
#include "model/scores.h"
#include "r_convert.h"

namespace weald::r {
namespace {

using Rcpp::Named;

EvaluationData to_data(const Rcpp::List& given) {
  return {.x = to_table(given["x"]),
          .y = to_table(given["y"]),
          .sample_weights = to_table(given["weights"]),
          .offsets = to_table(given["offset"])};
}

BoostRequest to_boost_request(const Rcpp::List& training, const Rcpp::List& held_out,
                              const Rcpp::List& settings) {
  const EvaluationData data = to_data(training);
  BoostRequest request;
  request.training.x = data.x;
  request.training.y = data.y;
  request.training.sample_weights = data.sample_weights;
  request.training.settings = to_settings(settings);
  request.training.class_types = class_types_of(data.y);
  request.offsets = data.offsets;
  for (SEXP set : held_out) request.evaluation.push_back(to_data(set));
  return request;
}

Rcpp::NumericMatrix by_column(std::span<const double> values, size_t rows) {
  return {static_cast<int>(rows), static_cast<int>(values.size() / rows), values.begin()};
}

// loss(y, raw), if it is a function, returns two tables.
SEXP fit_boosted(const Rcpp::List& training, const Rcpp::List& held_out, const Rcpp::List& settings,
                 SEXP loss, int threads, SEXP on_progress) {
  const BoostRequest request = to_boost_request(training, held_out, settings);
  if (loss == R_NilValue)
    return from_model(run(threads, [&](Job& job) { return boost(request, job); }, on_progress));
  const auto fitting =
      run(threads, [&](Job& job) { return std::make_unique<UserLossFit>(request, job); });
  while (!fitting->done()) {
    const auto [rows, y, scores] = fitting->question();
    const Rcpp::List answer = Rcpp::Function{loss}(by_column(y, rows), by_column(scores, rows));
    const Table first = to_table(answer[0]);
    const Table second = to_table(answer[1]);
    run(threads, [&](Job& job) {
      fitting->answer(first, second, job);
      return true;
    });
    if (on_progress != R_NilValue)
      Rcpp::Function{on_progress}(static_cast<double>(fitting->rounds()));
  }
  return from_model(fitting->finish());
}

// As the entry "locate", before there is a model.
std::vector<size_t> locate_held_out(SEXP own_names, size_t own_columns, SEXP names,
                                    size_t columns) {
  return Schema{.columns = own_columns, .names = to_labels(own_names), .categories = {}}.locate(
      to_labels(names), columns);
}

Rcpp::List describe_boosting(SEXP forest) {
  const auto model = to_model(forest);
  const Boosting& own = model->boosting;
  return Rcpp::List::create(Named("base_scores") = own.base_scores,
                            Named("rounds") = model->rounds(), Named("metric") = own.metric,
                            Named("history") = own.history);
}

// The results after each of some numbers of rounds, which ascend.
Rcpp::List score_stages(SEXP forest, SEXP x, SEXP offset, const std::vector<size_t>& stages,
                        int threads) {
  const auto model = to_model(forest);
  const Table table = to_table(x);
  const RowSource source(model->schema, table);
  std::vector<double> scores = start_scores(*model, to_table(offset), table.rows);
  Rcpp::List results(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    const std::vector<double> values = run(threads, [&](Job& job) {
      add_rounds(*model, i == 0 ? 0 : stages[i - 1], stages[i], source, scores, job);
      return apply_link(*model, scores);
    });
    results[i] = Rcpp::List::create(
        Named("raw") = to_matrix(scores, table.rows, model->leaf_width()),
        Named("values") = to_matrix(values, table.rows, model->prediction_width()),
        Named("classes") = class_matrix(model->outputs, values, table.rows));
  }
  return results;
}

SEXP reached_leaves(SEXP forest, SEXP x, int threads) {
  const auto model = to_model(forest);
  const Table table = to_table(x);
  const std::vector<int64_t> nodes =
      run(threads, [&](Job& job) { return apply(*model, table, job); });
  return to_matrix(std::vector<int>(nodes.begin(), nodes.end()), table.rows, model->members.size());
}

}  // namespace

Entries boosting_entries() {
  return {Entry<fit_boosted>::named("boost_fit"), Entry<locate_held_out>::named("boost_locate"),
          Entry<describe_boosting>::named("boost_describe"),
          Entry<score_stages>::named("boost_score"), Entry<reached_leaves>::named("boost_leaves")};
}

}  // namespace weald::r
