// Presorting and fitting.
#include "forest/permutation_test.h"
#include "r_request.h"

namespace weald::r {
namespace {

using FrameHandle = Rcpp::XPtr<std::shared_ptr<const Frame>>;

SEXP presort_table(SEXP x, int threads) {
  const Table table = to_table(x);
  return FrameHandle(new std::shared_ptr<const Frame>(
      run(threads, [&](Job& job) { return presort(table, {}, job); })));
}

SEXP fit(const Rcpp::List& given, int threads, SEXP on_progress) {
  const ForestRequest request = to_request(given);
  return from_model(
      run(threads, [&](Job& job) { return Training(request, job).fit(job); }, on_progress));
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
      Rcpp::Named("importancePValue") = test.importance_p_values);
}

}  // namespace

// A pointer does not survive saveRDS; the table beside it then serves.
ForestRequest to_request(const Rcpp::List& given) {
  ForestRequest request;
  request.kind = "random_forest";
  request.x = to_table(given["x"]);
  request.y = to_table(given["y"]);
  request.sample_weights = to_table(given["weights"]);
  request.groups = to_table(given["groups"]);
  request.settings = to_settings(given["settings"]);
  if (request.y.columns.at(0).labels) request.class_types = {"str"};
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

Entries training_entries() {
  return {Entry<presort_table>::named("presort"), Entry<fit>::named("fit"),
          Entry<test_permutations>::named("permutation_test")};
}

}  // namespace weald::r
