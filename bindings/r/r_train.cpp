// Presorting, and everything that grows a forest.
#include "forest/permutation_test.h"
#include "forest/stream.h"
#include "forest/train.h"
#include "model/strip.h"
#include "r_convert.h"

namespace weald::r {
namespace {

using FrameHandle = Rcpp::XPtr<std::shared_ptr<const Frame>>;

// Reads what fit_request() builds in R. A presorted frame's pointer does not survive saveRDS; the
// table beside it then serves.
ForestRequest to_request(const Rcpp::List& given) {
  ForestRequest request;
  request.kind = "random_forest";
  request.x = to_table(given["x"]);
  request.y = to_table(given["y"]);
  request.sample_weights = to_table(given["weights"]);
  request.groups = to_table(given["groups"]);
  request.settings = to_settings(given["settings"]);
  request.class_types = class_types_of(request.y);
  if (SEXP frame = given["frame"]; frame != R_NilValue && R_ExternalPtrAddr(frame) != nullptr)
    request.presorted = *FrameHandle(frame);
  if (SEXP sampler = given["sampler"]; sampler != R_NilValue) {
    request.bags = draw_bags(request, [&](size_t tree, size_t rows) {
      return Rcpp::as<std::vector<double>>(
          Rcpp::Function{sampler}(static_cast<int>(tree + 1), static_cast<int>(rows)));
    });
  }
  return request;
}

SEXP presort_table(SEXP x, int threads) {
  const Table table = to_table(x);
  return FrameHandle(new std::shared_ptr<const Frame>(
      run(threads, [&](Job& job) { return presort(table, {}, job); })));
}

SEXP fit(const Rcpp::List& given, int threads, SEXP on_progress) {
  const ForestRequest request = to_request(given);
  Model model =
      run(threads, [&](Job& job) { return Training(request, job).fit(job); }, on_progress);
  // rfArb validates by default, so that alone is no request to save the results for each row.
  if (!is_on(model, "keep_leaves")) model.settings["oob_score"] = false;
  return from_model(std::move(model));
}

// With the model's own settings.
Rcpp::List test_permutations(SEXP forest, const Rcpp::List& given, int permutations, int threads) {
  ForestRequest request = to_request(given);
  request.settings = to_model(forest)->settings;
  const PermutationTest test =
      run(threads, [&](Job& job) { return permutation_test(request, permutations, job); });
  return Rcpp::List::create(
      Rcpp::Named("score") = test.score, Rcpp::Named("pValue") = test.score_p_value,
      Rcpp::Named("nullScores") = test.null_scores, Rcpp::Named("importance") = test.importances,
      Rcpp::Named("importancePValue") = test.importance_p_values,
      Rcpp::Named("bias") = from_labels({test.bias}));
}

// `read` takes a model without trees, and returns the rows to score as a table for it.
Rcpp::List stream_predict(const Rcpp::List& given, SEXP read, const std::vector<double>& levels,
                          int threads, SEXP on_progress) {
  const ForestRequest request = to_request(given);
  const auto forest =
      run(threads, [&](Job& job) { return std::make_unique<StreamedForest>(request, job); });
  const Rcpp::RObject outline = from_model(forest->outline());
  const Rcpp::RObject rows = Rcpp::Function(read)(outline);
  const Table table = to_table(rows);
  const auto wanted = levels.empty() ? std::nullopt : std::optional(levels);
  const Streamed found =
      run(threads, [&](Job& job) { return forest->predict(table, wanted, job); }, on_progress);
  const Outputs& outputs = forest->outline().outputs;
  return Rcpp::List::create(
      Rcpp::Named("values") = to_matrix(found.predictions, table.rows, outputs.width()),
      Rcpp::Named("quantiles") = to_matrix(found.quantiles, table.rows, levels.size()),
      Rcpp::Named("classes") = class_matrix(outputs, found.predictions, table.rows));
}

}  // namespace

Entries training_entries() {
  return {Entry<presort_table>::named("presort"), Entry<fit>::named("fit"),
          Entry<test_permutations>::named("permutation_test"),
          Entry<stream_predict>::named("stream_predict")};
}

}  // namespace weald::r
