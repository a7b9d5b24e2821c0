// What a model says of itself, and its files.
#include "forest/impurity_importance.h"
#include "forest/neighbours.h"
#include "frame/input_warnings.h"
#include "model/format.h"
#include "model/strip.h"
#include "model/tree_table.h"
#include "r_convert.h"

namespace weald::r {
namespace {

using Rcpp::Named;

Rcpp::List from_label_lists(const std::vector<Labels>& lists) {
  Rcpp::List result(lists.size());
  for (size_t i = 0; i < lists.size(); ++i) {
    if (!lists[i].empty()) result[i] = from_labels(lists[i]);
  }
  return result;
}

Rcpp::List describe(SEXP forest) {
  const auto model = to_model(forest);
  const bool plain_bags = std::ranges::all_of(model->members, [](const Member& member) {
    return member.plan->chances.empty() && member.plan->groups.empty() &&
           member.plan->chosen.empty() && member.plan->stripped == 0;
  });
  return Rcpp::List::create(
      Named("boosted") = model->is_boosted(), Named("plain_bags") = plain_bags,
      Named("columns") = model->schema.columns, Named("outputs") = model->outputs.count,
      Named("classes") = from_label_lists(model->outputs.classes),
      Named("class_types") = model->class_types, Named("trees") = model->members.size(),
      Named("nodes") = count_nodes(*model), Named("keeps_leaves") = keeps_leaves(*model),
      Named("settings") = from_settings(model->settings));
}

Rcpp::List schema(SEXP forest) {
  const auto model = to_model(forest);
  std::vector<int> columns;
  std::vector<Labels> levels;
  for (size_t column = 0; column < model->schema.columns; ++column) {
    const Levels* own = model->schema.levels_of(column);
    if (own == nullptr) continue;
    columns.push_back(static_cast<int>(column + 1));
    levels.push_back(own->remembered_labels());
  }
  return Rcpp::List::create(
      Named("columns") = model->schema.columns, Named("names") = from_labels(model->schema.names),
      Named("categorical") = columns, Named("levels") = from_label_lists(levels));
}

std::vector<size_t> locate(SEXP forest, SEXP names, size_t columns) {
  return to_model(forest)->schema.locate(to_labels(names), columns);
}

SEXP doubts(SEXP forest, SEXP x) {
  return from_labels(input_warnings(to_model(forest)->schema, to_table(x)));
}

std::vector<double> importance(SEXP forest, bool as_shares) {
  return as_shares ? impurity_importance(*to_model(forest)) : mean_gains(*to_model(forest));
}

SEXP fitted_out_of_bag(SEXP forest) {
  const auto model = to_model(forest);
  const size_t width = model->outputs.width();
  return to_matrix(model->out_of_bag.predictions, model->out_of_bag.predictions.size() / width,
                   width);
}

Rcpp::List tree_table(SEXP forest, size_t member) {
  const auto model = to_model(forest);
  const TreeTable table(*model, member);
  const auto integers = [](const std::vector<int64_t>& values) {
    return Rcpp::IntegerVector(values.begin(), values.end());
  };
  return Rcpp::List::create(
      Named("left") = integers(table.left), Named("right") = integers(table.right),
      Named("feature") = integers(table.feature), Named("missing") = integers(table.missing),
      Named("threshold") = table.threshold,
      Named("left_levels") = from_label_lists(table.left_levels), Named("weight") = table.weight,
      Named("value") = to_matrix(table.value, table.left.size(), model->leaf_width()));
}

SEXP strip(SEXP forest) { return from_model(stripped(*to_model(forest))); }

SEXP save_model(SEXP forest, const std::string& path) {
  const auto model = to_model(forest);
  run(1, [&](Job& job) {
    save(*model, path, job);
    return true;
  });
  return R_NilValue;
}

SEXP load_model(const std::string& path) {
  return from_model(run(1, [&](Job& job) { return load(path, job); }));
}

}  // namespace

Entries model_entries() {
  return {
      Entry<describe>::named("describe"),     Entry<schema>::named("schema"),
      Entry<locate>::named("locate"),         Entry<doubts>::named("input_warnings"),
      Entry<importance>::named("importance"), Entry<fitted_out_of_bag>::named("fitted_out_of_bag"),
      Entry<tree_table>::named("tree_table"), Entry<strip>::named("strip"),
      Entry<adopt_model>::named("adopt"),     Entry<save_model>::named("save"),
      Entry<load_model>::named("load")};
}

}  // namespace weald::r
