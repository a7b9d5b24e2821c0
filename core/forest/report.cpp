#include "forest/report.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "device/gpu_predict.h"
#include "forest/out_of_bag.h"
#include "model/predict.h"
#include "support/error.h"

namespace weald {
namespace {

constexpr size_t kMaskBits = size_t{1} << 28;  // for the trees that are visited together

// A row that stops at a split takes the weighted mean of the leaves below.
void add_node_value(const Model& model, const Tree& tree, NodeRef node, double factor,
                    double* row) {
  if (node.is_leaf) return add_leaf_value(model, tree, node.index, factor, row);
  const std::vector<uint32_t> leaves = tree.leaves_below(node);
  double weight = 0;
  for (const uint32_t leaf : leaves) weight += tree.leaf_weights[leaf];
  for (const uint32_t leaf : leaves)
    add_leaf_value(model, tree, leaf, factor * (tree.leaf_weights[leaf] / weight), row);
}

size_t vote_of(const Model& model, const Tree& tree, NodeRef node, std::vector<double>& shares) {
  if (node.is_leaf) {
    const auto entries = std::bit_cast<Stretch>(tree.leaf_values[node.index]);
    if (entries.size == 0) return entries.first;
  }
  shares.assign(model.outputs.width(), 0);
  add_node_value(model, tree, node, 1, shares.data());
  return std::ranges::max_element(shares) - shares.begin();
}

Report empty_report(const Model& model, size_t rows, bool with_nodes) {
  const size_t width = model.outputs.width();
  const bool counts_votes = model.outputs.classifies() && model.outputs.count == 1;
  return {.predictions = std::vector<double>(rows * width),
          .votes = std::vector<int32_t>(counts_votes ? rows * width : 0),
          .nodes = std::vector<int32_t>(with_nodes ? rows * model.members.size() : 0, kNoNode)};
}

Report add_up(const Model& model, const Table& table, const Scoring& scoring, bool with_nodes,
              double factor, Job& job) {
  const RowSource source = scoring.source(model, table);
  const size_t width = model.outputs.width();
  Report result = empty_report(model, table.rows, with_nodes);
  const bool counts_votes = !result.votes.empty();
  std::vector<uint32_t> trees(table.rows);
  const size_t together = scoring.out_of_bag ? std::max<size_t>(16, kMaskBits / (table.rows + 1))
                                             : model.members.size();
  for (size_t first = 0; first < model.members.size(); first += together) {
    const auto members =
        std::span(model.members).subspan(first, std::min(together, model.members.size() - first));
    const RowMasks skipped = scoring.out_of_bag ? bag_masks(members, table.rows, job) : RowMasks();
    visit_leaves(model, members, source, skipped, job, [&](const Arrivals& arrivals) {
      std::vector<double> shares;
      for (size_t i = 0; i < arrivals.rows.size(); ++i) {
        const size_t row = arrivals.first + arrivals.rows[i];
        const NodeRef node = arrivals.tree.at(arrivals.ends[i]);
        add_node_value(model, arrivals.tree, node, factor, &result.predictions[row * width]);
        ++trees[row];
        if (counts_votes)
          ++result.votes[(row * width) + vote_of(model, arrivals.tree, node, shares)];
        if (with_nodes)
          result.nodes[((first + arrivals.member) * table.rows) + row] =
              static_cast<int32_t>(node.node);
      }
    });
  }
  for (size_t row = 0; row < table.rows; ++row) {
    for (double& sum : std::span(&result.predictions[row * width], width)) {
      sum =
          trees[row] == 0 ? std::numeric_limits<double>::quiet_NaN() : sum / (trees[row] * factor);
    }
  }
  return result;
}

}  // namespace

RowSource Scoring::source(const Model& model, const Table& table) const {
  RowSource rows(model.schema, table);
  rows.stops_at_unseen = stops_at_unseen;
  if (shuffled_column) {
    if (*shuffled_column >= table.width())
      refuse("there is no column ", *shuffled_column, " to shuffle");
    std::vector<uint32_t> order(table.rows);
    std::iota(order.begin(), order.end(), 0);
    RandomKey::of_tree(model.members[0].seed, shuffle)
        .derive(Purpose::kColumnShuffle)
        .branch(*shuffled_column)
        .shuffle(order);
    rows.reorder(*shuffled_column, std::move(order));
  }
  return rows;
}

RowMasks Scoring::masks(const Model& model, const Table& table, Job& job) const {
  if (!out_of_bag) return {};
  check_training_x(model, table);
  return bag_masks(model.members, table.rows, job);
}

Report report(const Model& model, const Table& table, const Scoring& scoring, bool with_nodes,
              Job& job) {
  model.require_forest("votes and out-of-bag results");
  if (scoring.out_of_bag) check_training_x(model, table);
  Report result = add_up(model, table, scoring, with_nodes, 1, job);
  mend_overflow(result.predictions,
                [&] { return add_up(model, table, scoring, false, kHeadroom, job).predictions; });
  return result;
}

Report report_on_gpu(const Model& model, const Table& table, const Scoring& scoring,
                     bool with_nodes, Job& job) {
  if (scoring.out_of_bag || scoring.stops_at_unseen || scoring.shuffled_column || with_nodes)
    refuse("device 'cuda' does not support bagging, indexing or trapUnobserved; use device 'cpu'");
  Report result = empty_report(model, table.rows, false);
  gpu::predict(model, table,
               {.means = result.predictions.data(),
                .votes = result.votes.empty() ? nullptr : result.votes.data()},
               job);
  return result;
}

}  // namespace weald
