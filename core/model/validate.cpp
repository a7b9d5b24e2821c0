#include "model/validate.h"

#include <algorithm>
#include <cmath>

#include "support/bytes.h"

namespace weald {
namespace {

void require(bool holds, const char* what) {
  if (!holds) refuse_damaged(what);
}

bool fits(Stretch stretch, size_t size) { return size_t{stretch.first} + stretch.size <= size; }

bool has_level_sets(const Tree& tree, const Split& split) {
  const size_t header = size_t{split.levels().first} + split.levels().size;
  return header < tree.levels.size() && header + (tree.levels[header] / 2) < tree.levels.size();
}

bool is_size(double value) { return value >= 0 && std::isfinite(value); }

void validate_plan(const BagPlan& plan) {
  require(plan.rows >= 1 && plan.rows <= kMostRows && plan.draws <= kMostDraws,
          "a sampling plan is out of range");
  const auto is_row = [&](uint32_t row) { return row < plan.rows; };
  require((plan.groups.empty() || (plan.groups.size() == plan.rows && plan.chosen.empty())) &&
              std::ranges::all_of(plan.groups, is_row) && std::ranges::all_of(plan.chosen, is_row),
          "a sampling plan names rows that it lacks");
  require(plan.chances.empty() ||
              (plan.chances.size() == plan.units() && std::ranges::all_of(plan.chances, is_size) &&
               std::ranges::max(plan.chances) > 0),
          "a sampling plan has bad weights");
}

void validate_members(const Tree& tree, const TrainingSet& set, const Outputs& outputs) {
  const auto& [starts, rows, counts, weights] = tree.members;
  if (starts.empty()) return;
  require(starts.size() == tree.leaf_values.size() + 1 && starts.front() == 0 &&
              starts.back() == rows.size() &&
              std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end() &&
              (weights.empty() ? counts.size() : weights.size()) == rows.size(),
          "a tree's leaf members are inconsistent");
  for (size_t i = 0; i < rows.size(); ++i) {
    require(rows[i] < set.rows && tree.members.weight(i) > 0,
            "a leaf has a member that is out of range");
  }
  require(outputs.classifies() || set.responses.size() == set.rows * outputs.count,
          "the training responses are missing");
}

void validate_tree(const Model& model, size_t width, const Tree& tree) {
  const size_t splits = tree.splits.size();
  require(splits < kMostRows && tree.gains.size() == splits &&
              tree.leaf_values.size() == splits + 1 && tree.leaf_weights.size() == splits + 1 &&
              tree.entry_columns.size() == tree.entry_values.size(),
          "a tree's arrays differ in length");
  require(std::ranges::all_of(tree.leaf_weights,
                              [](float weight) { return is_size(weight) && weight > 0; }),
          "a leaf has no weight");
  for (const Split& split : tree.splits) {
    require(split.feature() < model.schema.columns, "a split names a column that the model lacks");
    require(split.categorical() == model.schema.categories.contains(split.feature()),
            "a split does not suit its column");
    require(!split.categorical() || has_level_sets(tree, split), "a category set is out of range");
  }
  require(std::ranges::all_of(tree.entry_columns, [&](uint32_t column) { return column < width; }),
          "a leaf names a class that the model lacks");
  for (size_t leaf = 0; !model.one_response() && leaf <= splits; ++leaf) {
    const auto entries = std::bit_cast<Stretch>(tree.leaf_values[leaf]);
    require(entries.size == 0 ? entries.first < width : fits(entries, tree.entry_values.size()),
            "a leaf's values are out of range");
  }
}

bool suits_link(const Outputs& outputs, Link link, size_t scores) {
  const auto is_pair = [](const Labels& classes) { return classes.size() == 2; };
  if (link == Link::kLogistic)
    return scores == outputs.count && std::ranges::all_of(outputs.classes, is_pair);
  if (outputs.classifies()) return link == Link::kSoftmax && scores == outputs.width();
  if (link == Link::kLocationScale) return scores == 2 * outputs.count;
  if (link == Link::kSorted) return scores > 0 && scores % outputs.count == 0;
  return (link == Link::kIdentity || link == Link::kExp) && scores == outputs.count;
}

void validate_boosting(const Model& model) {
  const Boosting& boosting = model.boosting;
  require(suits_link(model.outputs, boosting.link, boosting.base_scores.size()),
          "its link does not suit its outputs");
  require(boosting.trees_per_round >= 1 && model.members.size() % boosting.trees_per_round == 0,
          "its trees do not form whole rounds");
  require(std::ranges::all_of(boosting.history,
                              [&](const std::vector<double>& values) {
                                return values.size() == boosting.history[0].size();
                              }),
          "its evaluation sets have histories of different lengths");
}

}  // namespace

void validate(const Model& model, const Job& job) {
  const Schema& schema = model.schema;
  const Outputs& outputs = model.outputs;
  require(schema.columns >= 1 && schema.columns <= kMostColumns &&
              (schema.names.empty() || schema.names.size() == schema.columns) &&
              (schema.categories.empty() || schema.categories.rbegin()->first < schema.columns),
          "its columns are inconsistent");
  require(outputs.count >= 1 && outputs.count <= kMostColumns &&
              (!outputs.classifies() || outputs.classes.size() == outputs.count) &&
              model.class_types.size() == outputs.classes.size() &&
              std::ranges::none_of(outputs.classes, std::ranges::empty),
          "its outputs are inconsistent");
  require(!model.members.empty(), "it has no trees");
  if (model.kind == kBoostedKind) validate_boosting(model);
  const size_t width = model.leaf_width();
  require(model.out_of_bag.predictions.size() % outputs.width() == 0,
          "its out-of-bag results have the wrong width");
  for (const auto& set : model.training_sets) {
    require(set->rows <= kMostRows &&
                std::ranges::all_of(set->responses, [](double y) { return std::isfinite(y); }) &&
                (set->responses.empty() || set->responses.size() == set->rows * outputs.count),
            "a training set is inconsistent");
  }
  const BagPlan* plan = nullptr;
  for (const Member& member : model.members) {
    job.throw_if_cancelled();
    if (member.plan.get() != plan) validate_plan(*(plan = member.plan.get()));
    require(member.training_set < model.training_sets.size() &&
                model.training_sets[member.training_set]->rows == plan->rows,
            "a tree has no training set");
    validate_tree(model, width, *member.tree);
    validate_members(*member.tree, *model.training_sets[member.training_set], outputs);
  }
}

}  // namespace weald
