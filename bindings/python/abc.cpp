// ABC, and DIYABC's files. Results are dicts of arrays.
#include <nanobind/stl/pair.h>

#include "abc/abc_choice.h"
#include "abc/abc_estimate.h"
#include "abc/diyabc_observed.h"
#include "abc/diyabc_table.h"
#include "convert.h"
#include "support/files.h"

namespace weald::python {
namespace {

using Path = std::filesystem::path;

void put_scores(abc::Scores& scores, size_t simulations, size_t observations, nb::dict& out) {
  const size_t axes = scores.positions.size();
  out["axes"] = to_numpy(std::move(scores.simulated), {simulations, axes});
  out["observed_axes"] = to_numpy(std::move(scores.observed), {observations, axes});
}

nb::dict choose_model(const HostTable& stats, const HostTable& models, const HostTable& observed,
                      const std::vector<Labels>& groups, const Settings& settings, Threads threads,
                      nb::handle on_progress) {
  const abc::ChoiceRequest request{stats.table, models.table, observed.table, groups, settings};
  abc::Choice found = run(
      threads, kBriefWork, [&](Job& job) { return abc::choose_model(request, job); }, on_progress);
  const size_t rows = observed.table.rows;
  const size_t count = found.model_count;
  nb::dict out;
  put_scores(found.lda, found.simulated_models.size(), rows, out);
  out["selected"] = to_numpy(std::move(found.selected));
  out["votes"] = to_numpy(std::move(found.votes), {rows, count});
  out["posterior_probability"] = to_numpy(std::move(found.posterior_probability));
  out["model_probabilities"] = nb::none();
  if (!found.model_probabilities.empty())
    out["model_probabilities"] = to_numpy(std::move(found.model_probabilities), {rows, count});
  out["prior_error"] = found.prior_error;
  out["confusion"] = to_numpy(std::move(found.confusion), {count, count});
  out["oob_curve"] = to_numpy(std::move(found.oob_curve));
  out["names"] = found.names;
  out["importance"] = found.importance;
  out["simulated_models"] = to_numpy(std::move(found.simulated_models));
  out["warning"] = found.warning;
  return out;
}

nb::dict present(abc::Estimate& found, size_t rows, size_t levels) {
  nb::dict out;
  put_scores(found.pls, found.parameter.values.size(), rows, out);
  out["name"] = found.parameter.name;
  out["values"] = to_numpy(std::move(found.parameter.values));
  out["mean"] = to_numpy(std::move(found.mean));
  out["median"] = to_numpy(std::move(found.median));
  out["variance"] = to_numpy(std::move(found.variance));
  out["quantiles"] = to_numpy(std::move(found.quantiles), {rows, levels});
  out["weights"] = nb::make_tuple(to_numpy(std::move(found.weights.weights)),
                                  to_numpy(std::move(found.weights.columns)),
                                  to_numpy(std::move(found.weights.row_starts)));
  out["pls_explained"] = to_numpy(std::move(found.pls_explained));
  out["pls_weights"] = found.pls_weights;
  out["errors"] = nb::make_tuple(found.errors.global, found.errors.local);
  out["names"] = found.names;
  out["importance"] = found.importance;
  out["oob_curve"] = to_numpy(std::move(found.oob_curve));
  out["oob_means"] = to_numpy(std::move(found.oob_means));
  return out;
}

nb::tuple estimate(const HostTable& stats, const HostTable& parameters, const HostTable& observed,
                   const Labels& expressions, const std::vector<double>& levels,
                   const Settings& settings, Threads threads, nb::handle on_progress) {
  const abc::EstimateRequest request{stats.table, parameters.table, observed.table,
                                     expressions, levels,           settings};
  abc::Estimates found = run(
      threads, kBriefWork, [&](Job& job) { return abc::estimate_parameters(request, job); },
      on_progress);
  nb::list each;
  for (abc::Estimate& one : found.each)
    each.append(present(one, observed.table.rows, levels.size()));
  return nb::make_tuple(each, to_numpy(std::move(found.covariance)), found.warning);
}

nb::tuple read_reference_table(const Path& header, const Path& table, const Settings& settings) {
  abc::ReferenceTable found = run(1, kBriefWork, [&](Job& job) {
    return abc::read_reference_table(header, table, settings, job);
  });
  const size_t rows = found.scenarios.size();
  return nb::make_tuple(to_numpy(std::move(found.statistics), {rows, found.statistic_names.size()}),
                        found.statistic_names,
                        to_numpy(std::move(found.parameters), {rows, found.parameter_names.size()}),
                        found.parameter_names, to_numpy(std::move(found.scenarios)),
                        found.scenario_count);
}

nb::tuple read_observed(const Path& path) {
  abc::Observed found = run(1, kBriefWork, [&](Job& /*job*/) { return abc::read_observed(path); });
  return nb::make_tuple(to_numpy(std::move(found.values), {found.rows, found.columns}),
                        found.names);
}

void replace_files(const std::vector<std::pair<Path, nb::bytes>>& files) {
  std::vector<std::pair<Path, std::string_view>> views;
  views.reserve(files.size());
  for (const auto& [path, bytes] : files)
    views.emplace_back(path, std::string_view(bytes.c_str(), bytes.size()));
  weald::replace_files(views);
}

}  // namespace

void bind_abc(nb::module_ module) {
  module.def("choose_model", choose_model, "stats"_a, "models"_a, "observed"_a, "groups"_a,
             "settings"_a, "threads"_a.none(), "on_progress"_a.none());
  module.def("estimate", estimate, "stats"_a, "parameters"_a, "observed"_a, "expressions"_a,
             "levels"_a, "settings"_a, "threads"_a.none(), "on_progress"_a.none());
  module.def("read_reference_table", read_reference_table);
  module.def("read_observed", read_observed);
  module.def("replace_files", replace_files);
}

}  // namespace weald::python
