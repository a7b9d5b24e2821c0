// One tree as columns, with a row for each node.
#pragma once

#include <vector>

#include "model/model.h"

namespace weald {

struct TreeTable {
  TreeTable(const Model& model, size_t member);

  // At a leaf, the integers of a split are -1, and its threshold and gain are NaN.
  std::vector<int64_t> left;
  std::vector<int64_t> right;
  std::vector<int64_t> feature;
  std::vector<int64_t> missing;  // the child that missing values go to
  std::vector<int64_t> depth;
  std::vector<double> threshold;    // NaN at a categorical split
  std::vector<Labels> left_levels;  // at a categorical split; all other levels go right
  // The fall in impurity, times the node's share of the weight; in boosting, the fall in loss.
  std::vector<double> gain;
  std::vector<double> weight;
  std::vector<double> value;  // nodes x width: the weighted mean of the leaves below
};

}  // namespace weald
