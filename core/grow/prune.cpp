#include "grow/prune.h"

#include <algorithm>
#include <queue>

#include "support/fixed_point.h"

namespace weald {
namespace {

// Splits that are pruned together.
struct Branch {
  double gain;
  double splits;

  double alpha() const { return gain / splits; }
  bool operator<(const Branch& other) const { return alpha() < other.alpha(); }
};

}  // namespace

std::vector<bool> weak_splits(const PreTree& pre_tree, double alpha) {
  // An alpha from the pruning path must prune its own branch, despite rounding.
  const double cost = scaled(alpha, -pre_tree.scale.gain_exponent) * (1 + 0x1p-30);
  std::vector<double> profits(pre_tree.splits.size());
  std::vector<bool> weak(profits.size());
  for (size_t i = profits.size(); i-- > 0;) {
    double profit = pre_tree.splits[i].rule.gain - cost;
    for (const NodeLink child : pre_tree.splits[i].children)
      profit += child.is_leaf() ? 0 : profits[child.index()];
    weak[i] = profit <= 0;
    profits[i] = std::max(profit, 0.0);
  }
  return weak;
}

// Bottom up: a split takes with it every branch below that would outlast it.
PruningPath pruning_path(const PreTree& pre_tree) {
  std::vector<std::priority_queue<Branch>> below(pre_tree.splits.size());
  for (size_t i = below.size(); i-- > 0;) {
    std::priority_queue<Branch>& branches = below[i];
    for (const NodeLink child : pre_tree.splits[i].children) {
      if (child.is_leaf()) continue;
      std::priority_queue<Branch> other = std::move(below[child.index()]);
      if (other.size() > branches.size()) std::swap(other, branches);
      for (; !other.empty(); other.pop()) branches.push(other.top());
    }
    Branch own{.gain = pre_tree.splits[i].rule.gain, .splits = 1};
    for (; !branches.empty() && !(branches.top() < own); branches.pop()) {
      own = {.gain = own.gain + branches.top().gain, .splits = own.splits + branches.top().splits};
    }
    branches.push(own);
  }
  PruningPath path;
  double impurity = pre_tree.scale.impurity;
  const auto add_step = [&](double alpha) {
    path.alphas.push_back(scaled(alpha, pre_tree.scale.gain_exponent));
    path.impurities.push_back(scaled(std::max(impurity, 0.0), pre_tree.scale.gain_exponent));
  };
  for (; !below.empty() && !below[0].empty(); below[0].pop()) {
    add_step(below[0].top().alpha());
    impurity -= below[0].top().gain;
  }
  add_step(0);
  std::ranges::reverse(path.alphas);
  std::ranges::reverse(path.impurities);
  return path;
}

}  // namespace weald
