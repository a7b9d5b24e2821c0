#include "model/strip.h"

#include <algorithm>

namespace weald {
namespace {

bool has_members(const Member& member) { return !member.tree->members.starts.empty(); }

bool has_listed_plan(const Member& member) {
  const BagPlan& plan = *member.plan;
  return !plan.groups.empty() || !plan.chances.empty() || !plan.chosen.empty();
}

void strip_leaves(Model& model) {
  for (Member& member : model.members) {
    if (!has_members(member)) continue;
    const auto thin = std::make_shared<Tree>(*member.tree);
    thin->members = {};
    member.tree = thin;
  }
  for (auto& set : model.training_sets) {
    set = std::make_shared<const TrainingSet>(TrainingSet{.rows = set->rows,
                                                          .fingerprint = set->fingerprint,
                                                          .responses = {},
                                                          .x_fingerprint = set->x_fingerprint});
  }
  // Intervals need the leaves as well.
  OutOfBag& results = model.out_of_bag;
  results.scaled_errors = std::vector<double>();
  results.spread_floor = results.least_response = results.greatest_response = 0;
}

void strip_bags(Model& model) {
  for (Member& member : model.members) {
    if (!has_listed_plan(member)) continue;
    const BagPlan& plan = *member.plan;
    const auto outline = std::make_shared<BagPlan>();
    outline->rows = plan.rows;
    outline->draws = plan.draws;
    outline->replace = plan.replace;
    outline->stripped = 1;
    member.plan = outline;
  }
}

}  // namespace

Model stripped(Model model) {
  strip_leaves(model);
  strip_bags(model);
  model.out_of_bag.predictions = std::vector<double>();
  return model;
}

bool is_on(const Model& model, const std::string& name) {
  const auto found = model.settings.find(name);
  return found != model.settings.end() && found->second == Setting(true);
}

std::optional<Model> without_unasked_rows(const Model& model) {
  if (is_on(model, "keep_leaves")) return std::nullopt;
  const bool has_leaves = std::ranges::any_of(model.members, has_members) ||
                          std::ranges::any_of(model.training_sets, [](const auto& set) {
                            return !set->responses.empty();
                          });
  if (!is_on(model, "oob_score")) {
    const bool has_more = has_leaves || !model.out_of_bag.predictions.empty() ||
                          std::ranges::any_of(model.members, has_listed_plan);
    return has_more ? std::optional(stripped(model)) : std::nullopt;
  }
  // Intervals need the leaves, unless keep_leaves is off and they are those of an earlier fit.
  const auto wanted = model.settings.find("keep_leaves");
  if (!has_leaves || (wanted != model.settings.end() && wanted->second == Setting()))
    return std::nullopt;
  Model thin = model;
  strip_leaves(thin);
  return thin;
}

}  // namespace weald
