// ABC, and DIYABC's files.
#include "abc/abc_choice.h"
#include "abc/abc_estimate.h"
#include "abc/diyabc_observed.h"
#include "abc/diyabc_table.h"
#include "r_convert.h"

namespace weald::r {
namespace {

// Each value is protected before the next is made.
class Fields {
 public:
  template <class T>
  void add(const std::string& name, const T& value) {
    list_.push_back(Rcpp::RObject(Rcpp::wrap(value)), name);
  }
  template <class T>
  void add(const std::string& name, const std::vector<T>& values, size_t rows) {
    add(name, to_matrix(values, rows, rows > 0 ? values.size() / rows : 0));
  }
  const Rcpp::List& list() const { return list_; }

 private:
  Rcpp::List list_;
};

Rcpp::List choose_model(const Rcpp::List& given, int threads, SEXP on_progress) {
  abc::ChoiceRequest request{to_table(given["stats"]),
                             to_table(given["models"]),
                             to_table(given["observed"]),
                             {},
                             to_settings(given["settings"])};
  const Rcpp::List groups = given["groups"];
  for (SEXP group : groups) request.groups.push_back(to_labels(group));
  const abc::Choice found =
      run(threads, [&](Job& job) { return abc::choose_model(request, job); }, on_progress);
  const size_t rows = request.observed.rows;
  Fields out;
  out.add("selected", found.selected);
  out.add("votes", found.votes, rows);
  out.add("posteriorProbability", found.posterior_probability);
  out.add("modelProbabilities", found.model_probabilities, rows);
  out.add("priorError", found.prior_error);
  out.add("confusion", found.confusion, found.model_count);
  out.add("importance", found.importance);
  out.add("oobCurve", found.oob_curve);
  out.add("axes", found.lda.simulated, found.simulated_models.size());
  out.add("observedAxes", found.lda.observed, rows);
  out.add("simulatedModels", found.simulated_models);
  out.add("columns", from_labels(found.names));
  out.add("warning", from_labels({found.warning}));
  return out.list();
}

template <class Value>
Rcpp::List by_name(const std::vector<std::pair<std::string, Value>>& measures) {
  Fields out;
  for (const auto& [name, value] : measures) out.add(name, value);
  return out.list();
}

std::vector<double> as_doubles(const std::vector<int64_t>& numbers) {
  return {numbers.begin(), numbers.end()};
}

Rcpp::List present(const abc::Estimate& found) {
  const size_t rows = found.mean.size();
  Fields out;
  out.add("name", from_labels({found.parameter.name}));
  out.add("values", found.parameter.values);
  out.add("mean", found.mean);
  out.add("median", found.median);
  out.add("variance", found.variance);
  out.add("quantiles", found.quantiles, rows);
  out.add("weights", found.weights.weights);
  out.add("axes", found.pls.simulated, found.parameter.values.size());
  out.add("observedAxes", found.pls.observed, rows);
  out.add("plsExplained", found.pls_explained);
  out.add("plsWeights", found.pls_weights);
  out.add("importance", found.importance);
  out.add("oobCurve", found.oob_curve);
  out.add("oobMeans", found.oob_means);
  out.add("columns", from_labels(found.names));
  out.add("starts", as_doubles(found.weights.row_starts));
  out.add("neighbours", as_doubles(found.weights.columns));
  out.add("prior", by_name(found.errors.global));
  out.add("posterior", by_name(found.errors.local));
  return out.list();
}

Rcpp::List estimate(const Rcpp::List& given, const std::vector<double>& levels, int threads,
                    SEXP on_progress) {
  const abc::EstimateRequest request{to_table(given["stats"]),
                                     to_table(given["parameters"]),
                                     to_table(given["observed"]),
                                     to_labels(given["expressions"]),
                                     levels,
                                     to_settings(given["settings"])};
  const abc::Estimates found =
      run(threads, [&](Job& job) { return abc::estimate_parameters(request, job); }, on_progress);
  Rcpp::List each;
  for (const abc::Estimate& one : found.each) each.push_back(present(one));
  Fields out;
  out.add("each", each);
  out.add("covariance", found.covariance, request.observed.rows);
  out.add("warning", from_labels({found.warning}));
  return out.list();
}

Rcpp::List read_reference_table(const std::string& header, const std::string& table,
                                const Rcpp::List& given) {
  const Settings settings = to_settings(given);
  const abc::ReferenceTable found =
      run(1, [&](Job& job) { return abc::read_reference_table(header, table, settings, job); });
  Fields out;
  out.add("scenarios", found.scenarios);
  out.add("count", static_cast<int>(found.scenario_count));
  out.add("params", found.parameters, found.scenarios.size());
  out.add("param_names", from_labels(found.parameter_names));
  out.add("stats", found.statistics, found.scenarios.size());
  out.add("stat_names", from_labels(found.statistic_names));
  return out.list();
}

Rcpp::List read_observed(const std::string& path) {
  const abc::Observed found = run(1, [&](Job& /*job*/) { return abc::read_observed(path); });
  Fields out;
  out.add("values", found.values, found.rows);
  out.add("names", from_labels(found.names));
  return out.list();
}

}  // namespace

Entries abc_entries() {
  return {Entry<choose_model>::named("abc_choose_model"), Entry<estimate>::named("abc_estimate"),
          Entry<read_reference_table>::named("read_reference_table"),
          Entry<read_observed>::named("read_observed")};
}

}  // namespace weald::r
