#include "forest/impurity_importance.h"

#include <numeric>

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

}  // namespace weald
