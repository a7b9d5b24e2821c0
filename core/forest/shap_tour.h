// A tree's depth-first order, as the passes of shap.cpp take it. shap.h defines z.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "model/tree.h"

namespace weald::shap {

inline constexpr uint32_t kNoDepth = UINT32_MAX;

// One step of a depth-first pass: into a node, by the edge from its parent.
struct Step {
  uint32_t split;  // the parent
  uint32_t side;
  uint32_t depth;    // of the parent
  uint32_t earlier;  // the depth of the last edge above on the same predictor, or kNoDepth
  uint32_t end;      // the first step past this node's subtree
  NodeRef node;
  double share;  // z, over this edge and those above on the same predictor
};

inline std::vector<double> split_weights(const Tree& tree) {
  std::vector<double> weights(tree.splits.size());
  for (auto split = static_cast<uint32_t>(weights.size()); split-- > 0;) {
    for (const uint32_t side : {0U, 1U}) {
      const NodeRef child = tree.child(split, side);
      weights[split] += child.is_leaf ? tree.leaf_weights[child.index] : weights[child.index];
    }
  }
  return weights;
}

// What a tree's passes share, whatever the rows.
struct Tour {
  Tour(const Tree& tree, size_t columns) {
    const std::vector<double> weights = split_weights(tree);
    std::vector<uint32_t> latest(columns, kNoDepth);
    std::vector<uint32_t> path;  // steps
    size_t distinct = 0;
    const auto enter = [&](uint32_t split, uint32_t side) {
      const NodeRef node = tree.child(split, side);
      const uint32_t earlier =
          std::exchange(latest[tree.splits[split].feature()], static_cast<uint32_t>(path.size()));
      const double share =
          (node.is_leaf ? tree.leaf_weights[node.index] : weights[node.index]) / weights[split];
      steps.push_back({.split = split,
                       .side = side,
                       .depth = static_cast<uint32_t>(path.size()),
                       .earlier = earlier,
                       .end = 0,
                       .node = node,
                       .share = earlier == kNoDepth ? share : share * steps[path[earlier]].share});
      path.push_back(static_cast<uint32_t>(steps.size() - 1));
      most_distinct = std::max(most_distinct, distinct += static_cast<size_t>(earlier == kNoDepth));
      depth = std::max(depth, path.size());
    };
    for (enter(0, 0); !path.empty();) {
      if (!steps[path.back()].node.is_leaf && path.back() + 1 == steps.size()) {
        enter(steps.back().node.index, 0);
        continue;
      }
      Step& done = steps[path.back()];
      path.pop_back();
      done.end = static_cast<uint32_t>(steps.size());
      latest[tree.splits[done.split].feature()] = done.earlier;
      distinct -= static_cast<size_t>(done.earlier == kNoDepth);
      if (done.side == 0) enter(done.split, 1);
    }
  }

  // Half as many as predictors on a path are exact. On very long paths the integrand is like
  // exp(-k t), for which far fewer reach double precision.
  size_t points() const {
    return std::min((most_distinct + 1) / 2,
                    16 + (3 * static_cast<size_t>(std::sqrt(static_cast<double>(most_distinct)))));
  }

  std::vector<Step> steps;
  size_t most_distinct = 0;
  size_t depth = 0;
};

}  // namespace weald::shap
