#include "forest/members.h"

#include <algorithm>
#include <map>

#include "model/finish_tree.h"
#include "model/strip.h"
#include "support/error.h"

namespace weald {
namespace {

using Renumbering = std::map<size_t, std::vector<uint32_t>>;  // by column, each level's new number

// Returns nothing if every level keeps its number.
Renumbering add_levels(const Schema& from, Schema& to) {
  Renumbering numbers;
  bool changes = false;
  for (const auto& [column, levels] : from.categories) {
    const std::vector<uint32_t>& own = numbers[column] = to.categories.at(column).merge(levels);
    for (size_t level = 0; level < own.size(); ++level) changes |= own[level] != level;
  }
  return changes ? numbers : Renumbering();
}

std::shared_ptr<const Tree> renumber(const Tree& tree, const Renumbering& numbers) {
  const auto copy = std::make_shared<Tree>(tree);
  copy->levels.clear();
  for (Split& split : copy->splits) {
    if (!split.categorical()) continue;
    const std::vector<uint32_t>& own = numbers.at(split.feature());
    const auto renumbered = [&](const LevelSet& set) {
      std::vector<uint32_t> levels = set.levels(own.size());
      for (uint32_t& level : levels) level = own[level];
      return levels;
    };
    const Split fresh = categorical_split(renumbered(tree.left_levels(split)),
                                          renumbered(tree.right_levels(split)), copy->levels);
    split.threshold = fresh.threshold;
    split.word = (split.word & ~uint32_t{Split::kLevelBits | Split::kLevelList}) | fresh.word;
  }
  return copy;
}

void check_mergeable(const Model& first, const Model& other, size_t number) {
  const auto same_column = [](const auto& a, const auto& b) { return a.first == b.first; };
  if (other.schema.columns != first.schema.columns || other.schema.names != first.schema.names ||
      !std::ranges::equal(other.schema.categories, first.schema.categories, same_column)) {
    refuse("cannot merge: model ", number,
           " differs from model 0 in its columns, their order, or which are categorical");
  }
  if (other.schema.scales != first.schema.scales) {
    refuse("cannot merge: model ", number,
           " differs from model 0 in which columns hold dates or durations, or in ordered levels");
  }
  if (other.outputs != first.outputs)
    refuse("cannot merge: model ", number, " differs from model 0 in its outputs or classes");
  if (monotone_constraints(other.settings) != monotone_constraints(first.settings))
    refuse("cannot merge: model ", number, " differs from model 0 in monotonic_cst");
}

Model without_trees(const Model& model) {
  return {.kind = model.kind,
          .class_types = model.class_types,
          .settings = model.settings,
          .schema = model.schema,
          .outputs = model.outputs,
          .training_sets = {},
          .members = {},
          .out_of_bag = {}};
}

}  // namespace

Model single_tree(const Model& model, size_t member) {
  model.require_forest("trees that predict on their own");
  Model tree = without_trees(model);
  tree.kind = "decision_tree";
  tree.settings.erase("oob_score");
  tree.members = {model.members.at(member)};
  tree.members[0].training_set =
      tree.add_training_set(model.training_sets[tree.members[0].training_set]);
  return tree;
}

Model merge(std::span<const Model* const> models) {
  if (models.empty()) refuse("there are no models to merge");
  Model merged = without_trees(*models[0]);
  for (size_t number = 0; number < models.size(); ++number) {
    const Model& model = *models[number];
    if (model.is_boosted())
      refuse("cannot merge: model ", number, " is a boosted model, and only forests merge");
    check_mergeable(*models[0], model, number);
    if (is_on(merged, "keep_leaves") && !is_on(model, "keep_leaves"))
      merged.settings["keep_leaves"] = {};
    const Renumbering numbers = add_levels(model.schema, merged.schema);
    for (Member member : model.members) {
      if (!numbers.empty()) member.tree = renumber(*member.tree, numbers);
      member.training_set = merged.add_training_set(model.training_sets[member.training_set]);
      merged.members.push_back(member);
    }
  }
  if (merged.kind == "decision_tree") merged.kind = "random_forest";
  merged.settings["n_estimators"] = std::ssize(merged.members);
  merged.settings["oob_score"] = false;
  return merged;
}

}  // namespace weald
