#include "forest/train.h"

#include <algorithm>
#include <cmath>

#include "forest/out_of_bag.h"
#include "grow/grow_trees.h"
#include "model/finish_tree.h"
#include "support/error.h"

namespace weald {
namespace {

void check_shapes(const Table& x, const Table& y) {
  if (x.rows == 0) refuse("X is empty: it has 0 rows, and at least 1 is required");
  if (x.columns.empty()) {
    refuse("X is empty: it has 0 feature(s) (shape=(", x.rows,
           ", 0)) while a minimum of 1 is required.");
  }
  if (x.rows > kMostRows) refuse("X has ", x.rows, " rows; the limit is ", kMostRows);
  if (y.rows != x.rows) refuse("X has ", x.rows, " rows, but y has ", y.rows);
}

std::optional<std::vector<size_t>> categorical_columns(const SettingsReader::Entry& entry,
                                                       size_t columns) {
  if (entry.empty()) return std::nullopt;
  const auto* given = entry.get<std::vector<double>>();
  if (given == nullptr) entry.refuse("a list of columns");
  std::vector<size_t> positions;
  for (const double position : *given) {
    if (!(position >= 0 && position < static_cast<double>(columns) &&
          position == std::trunc(position))) {
      refuse(entry.name, " lists column ", number_text(position), ", but X has ", columns,
             " columns");
    }
    positions.push_back(static_cast<size_t>(position));
  }
  return positions;
}

void check_warm_start(const Model& earlier, const Target& target, size_t trees) {
  if (trees < earlier.members.size()) {
    refuse("n_estimators=", trees, " must be at least the ", earlier.members.size(),
           " trees already fitted when warm_start is on");
  }
  if (target.outputs != earlier.outputs) {
    refuse("with warm_start, y must have the same outputs and classes as in the earlier fit");
  }
}

}  // namespace

Model train_forest(const ForestRequest& request, Job& job) {
  const Table& x = request.x;
  check_shapes(x, request.y);
  const Target target(request.y);
  SettingsReader reader(request.settings);
  const size_t trees = reader.take("n_estimators").whole(1, 1, kMostTrees);
  const uint64_t seed = reader.take("random_state").whole(0, 0, INT64_MAX);
  const bool out_of_bag = reader.take("oob_score").flag(false);
  const auto categorical =
      categorical_columns(reader.take("categorical_features"), x.columns.size());
  const TreeOptions options(reader, x.rows, x.columns.size(), target.outputs.classifies());
  const Sampling sampling(reader, target, request.sample_weights);
  reader.refuse_unread();
  if (out_of_bag && sampling.plan.draws == 0)
    refuse("oob_score needs bootstrap, or no row is out of bag");

  Model model{.kind = request.kind,
              .class_types = request.class_types,
              .settings = request.settings,
              .schema = {},
              .outputs = target.outputs,
              .members = {},
              .out_of_bag = {}};
  if (request.earlier != nullptr) {
    check_warm_start(*request.earlier, target, trees);
    model.members = request.earlier->members;
    if (out_of_bag) check_bags_match(model, x.rows);
  }
  const size_t first = model.members.size();
  model.members.resize(trees);
  {
    const Frame frame(
        x, request.earlier != nullptr ? request.earlier->schema : Schema::of(x, categorical), job);
    model.schema = frame.schema();
    const auto plan = std::make_shared<const BagPlan>(sampling.plan);
    const Recipe recipe{
        .frame = frame, .target = target, .options = options, .sampling = sampling, .seed = seed};
    grow_trees(recipe, first, trees, job, [&](const GrownTree& grown) {
      model.members[grown.index] = {
          .tree = std::make_shared<const Tree>(finish_tree(recipe, grown)),
          .plan = plan,
          .seed = seed,
          .index = grown.index};
    });
  }
  if (out_of_bag)
    model.out_of_bag = score_out_of_bag(model, RowSource(model.schema, x), target, job);
  return model;
}

}  // namespace weald
