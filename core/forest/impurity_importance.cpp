#include "forest/impurity_importance.h"

#include <numeric>

#include "support/fixed_point.h"

namespace weald {

std::vector<double> impurity_importance(const Model& model) {
  std::vector<double> shares(model.schema.columns);
  double trees = 0;
  for (const Member& member : model.members) {
    const Tree& tree = *member.tree;
    const double gain = std::accumulate(tree.gains.begin(), tree.gains.end(), 0.0);
    if (gain == 0) continue;
    ++trees;
    for (size_t i = 0; i < tree.splits.size(); ++i)
      shares[tree.splits[i].feature()] += tree.gains[i] / gain;
  }
  for (double& share : shares) share = trees > 0 ? share / trees : 0;
  return shares;
}

std::vector<double> mean_gains(const Model& model) {
  std::vector<double> gains(model.schema.columns);
  for (const Member& member : model.members) {
    const Tree& tree = *member.tree;
    const double weight = std::accumulate(tree.leaf_weights.begin(), tree.leaf_weights.end(), 0.0);
    const double unit = scaled(scaled(weight, tree.weight_exponent), tree.gain_exponent) /
                        static_cast<double>(model.members.size());
    for (size_t i = 0; i < tree.splits.size(); ++i)
      gains[tree.splits[i].feature()] += tree.gains[i] * unit;
  }
  return gains;
}

}  // namespace weald
