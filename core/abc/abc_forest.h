// The forests of an ABC analysis. They share one presort, and none is ever held.
#pragma once

#include <functional>
#include <vector>

#include "abc/abc_columns.h"
#include "grow/tree_window.h"

namespace weald::abc {

struct ForestShape {
  Setting max_features;
  int64_t node_size;
  uint64_t number;  // 0 is the main forest, which has the seed itself; others have hashes of it
  bool whole;       // or else only the observations' branches are grown
};

// What model choice and estimation both take.
struct ForestOptions {
  explicit ForestOptions(SettingsReader& reader);

  // Of the main forest. The first two are the analysis's defaults.
  ForestShape main_shape(const Setting& candidates, int64_t leaf_size, bool whole) const;

  size_t trees;
  uint64_t seed;
  size_t noise_columns;
  int64_t draws;  // for each tree; 0 is the default
  // These two are for the main forest only.
  int64_t node_size;  // a node with no more distinct rows is a leaf; 0 is the default
  Setting max_features;
};

// Presorts all the columns, which must outlive the frame.
Frame presort_columns(const Columns& columns, Job& job);

// Some of the columns: the leading `statistics`, then `added`.
struct Predictors {
  Predictors(const Columns& columns, const Frame& presorted, size_t statistics,
             const std::vector<size_t>& added);

  std::vector<size_t> positions;
  Frame frame;
  Table simulated;
  Table observed;
  Labels names;
};

// Where some rows ended in one tree. Those that share a leaf are together.
struct Landings {
  // The value of each row's leaf: value(RowSet), found once for each leaf.
  template <class Value>
  auto values(const GrownTree& grown, const Value& value) const {
    std::vector<decltype(value(grown.leaf(0)))> found(rows.size());
    for (size_t i = 0; i < rows.size(); ++i)
      found[i] = i > 0 && leaves[i] == leaves[i - 1] ? found[i - 1] : value(grown.leaf(leaves[i]));
    return found;
  }

  std::vector<uint32_t> rows;
  std::vector<uint32_t> leaves;
};

// What is learned from one tree. The last two are empty unless the whole tree was grown.
struct TreeFindings {
  Landings observed;
  Landings out_of_bag;
  std::vector<double> gains;  // by predictor: the fall in impurity, over the number of trees
};

// As stream_trees. Rows for which the target is absent are never drawn.
void stream_forest(const Predictors& predictors, const Target& target, const ForestOptions& options,
                   const ForestShape& shape, Job& job,
                   const std::function<TreeStep(const GrownTree&, TreeFindings)>& use);

// What a regression forest predicts for each observation. Responses that are NaN are left out.
std::vector<double> local_means(const Predictors& predictors, const std::vector<double>& responses,
                                const ForestOptions& options, int64_t candidates, uint64_t number,
                                Job& job);

inline constexpr int64_t kRegressionNodeSize = 5;

}  // namespace weald::abc
