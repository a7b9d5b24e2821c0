#include "model/strip.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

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

// Those of the model's categories that can do without some labels, and what is left of them.
std::map<size_t, Levels> thinner_categories(const Model& model) {
  std::map<size_t, std::vector<bool>> needed;
  for (const auto& [column, levels] : model.schema.categories) {
    for (size_t level = 0; level < levels.labels().size() && !needed.contains(column); ++level) {
      if (levels.seen(level) == Levels::Seen::kOnce) needed[column].resize(levels.labels().size());
    }
  }
  for (size_t i = 0; i < model.members.size() && !needed.empty(); ++i) {
    const Tree& tree = *model.members[i].tree;
    for (const Split& split : tree.splits) {
      const auto own = split.categorical() ? needed.find(split.feature()) : needed.end();
      if (own == needed.end()) continue;
      for (const LevelSet& set : {tree.left_levels(split), tree.right_levels(split)})
        set.for_each(own->second.size(), [&](uint32_t level) { own->second[level] = true; });
    }
  }
  std::map<size_t, Levels> thinner;
  for (const auto& [column, flags] : needed) {
    if (std::optional<Levels> rest = model.schema.categories.at(column).forgetting(flags))
      thinner.emplace(column, std::move(*rest));
  }
  return thinner;
}

void strip_rows(Model& model) {
  strip_leaves(model);
  strip_bags(model);
  model.out_of_bag.predictions = std::vector<double>();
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
    if (!has_more) return std::nullopt;
    Model thin = model;
    strip_rows(thin);
    return thin;
  }
  // Intervals need the leaves, unless keep_leaves is off and they are those of an earlier fit.
  const auto wanted = model.settings.find("keep_leaves");
  if (!has_leaves || (wanted != model.settings.end() && wanted->second == Setting()))
    return std::nullopt;
  Model thin = model;
  strip_leaves(thin);
  return thin;
}

}  // namespace

Model stripped(Model model) {
  strip_rows(model);
  for (auto& [column, levels] : thinner_categories(model))
    model.schema.categories[column] = std::move(levels);
  return model;
}

bool is_on(const Model& model, const std::string& name) {
  const auto found = model.settings.find(name);
  return found != model.settings.end() && found->second == Setting(true);
}

std::optional<Model> as_saved(const Model& model) {
  std::optional<Model> thin = without_unasked_rows(model);
  for (auto& [column, levels] : thinner_categories(model)) {
    if (!thin) thin = model;
    thin->schema.categories[column] = std::move(levels);
  }
  return thin;
}

}  // namespace weald
