#include "forest/impurity_importance.h"

#include <algorithm>
#include <climits>
#include <numeric>

#include "support/fixed_point.h"

namespace weald {
namespace {

std::vector<double> shares_of_total_gain(const Model& model) {
  int32_t top = INT32_MIN;
  for (const Member& member : model.members) {
    if (!member.tree->splits.empty()) top = std::max(top, member.tree->gain_exponent);
  }
  std::vector<double> shares(model.schema.columns);
  for (const Member& member : model.members) {
    const Tree& tree = *member.tree;
    const auto exponent =
        static_cast<int>(std::max(int64_t{tree.gain_exponent} - top, -int64_t{INT_MAX}));
    for (size_t i = 0; i < tree.splits.size(); ++i)
      shares[tree.splits[i].feature()] += scaled(tree.gains[i], exponent);
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

}  // namespace

std::vector<double> impurity_importance(const Model& model) {
  if (model.is_boosted()) return shares_of_total_gain(model);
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
