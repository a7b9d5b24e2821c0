#include "model/tree_table.h"

#include <limits>

#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
TreeTable::TreeTable(const Model& model, size_t member) {
  if (member >= model.members.size())
    refuse("there is no tree ", member, "; the model has ", model.members.size());
  const Tree& tree = *model.members[member].tree;
  const size_t nodes = tree.nodes();
  const size_t width = model.leaf_width();
  left.assign(nodes, -1);
  right = feature = missing = left;
  depth.resize(nodes);
  threshold.assign(nodes, std::numeric_limits<double>::quiet_NaN());
  gain = threshold;
  left_levels.resize(nodes);
  weight.resize(nodes);
  value.resize(nodes * width);

  for (uint32_t node = 0; node < nodes; ++node) {
    const NodeRef at = tree.at(node);
    if (at.is_leaf) {
      weight[node] = tree.leaf_weights[at.index];
      if (model.one_response()) {
        value[node] = tree.leaf_values[at.index];
      } else {
        tree.for_each_entry(at.index, [&](uint32_t column, double entry) {
          value[(node * width) + column] = entry;
        });
      }
      continue;
    }
    const Split& split = tree.splits[at.index];
    left[node] = tree.child(at.index, 0).node;
    right[node] = tree.child(at.index, 1).node;
    feature[node] = split.feature();
    missing[node] = split.has(Split::kMissingGoesRight) ? right[node] : left[node];
    depth[left[node]] = depth[right[node]] = depth[node] + 1;
    gain[node] = scaled(tree.gains[at.index], tree.gain_exponent);
    if (split.categorical()) {
      const Labels& labels = model.schema.categories.at(split.feature()).labels();
      for (const uint32_t level : tree.left_levels(split).levels(labels.size()))
        left_levels[node].push_back(labels[level]);
    } else {
      threshold[node] = split.threshold;
      if (const Levels* ordered = model.schema.levels_of(split.feature())) {
        for (const std::string& label : ordered->labels()) {
          if (static_cast<double>(left_levels[node].size()) > split.threshold) break;
          left_levels[node].push_back(label);
        }
      }
    }
  }
  for (size_t node = nodes; node-- > 0;) {
    if (left[node] < 0) continue;
    weight[node] = weight[left[node]] + weight[right[node]];
    for (const int64_t child : {left[node], right[node]}) {
      const double share = weight[child] / weight[node];
      for (size_t column = 0; column < width; ++column)
        value[(node * width) + column] += share * value[(child * width) + column];
    }
  }
  for (double& each : weight) each = scaled(each, tree.weight_exponent);
}

}  // namespace weald
