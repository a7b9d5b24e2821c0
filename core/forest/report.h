// Predictions with their votes and nodes, under any of the ways to score rows.
#pragma once

#include <optional>
#include <vector>

#include "model/visit_leaves.h"

namespace weald {

struct Scoring {
  bool out_of_bag = false;  // the rows are the training rows, and skip the trees that drew them
  bool stops_at_unseen = false;  // see RowSource
  std::optional<size_t> shuffled_column = {};
  uint64_t shuffle = 0;  // which of that column's shuffles

  RowSource source(const Model& model, const Table& table) const;
  RowMasks masks(const Model& model, const Table& table, Job& job) const;
};

inline constexpr int32_t kNoNode = -1;

struct Report {
  std::vector<double> predictions;  // rows x width; NaN for a row that every tree skips
  std::vector<int32_t> votes;       // rows x classes, if there is one output of classes
  std::vector<int32_t> nodes;       // trees x rows, if asked for
};

Report report(const Model& model, const Table& table, const Scoring& scoring, bool with_nodes,
              Job& job);

// The same, from a GPU. It refuses anything but plain scoring.
Report report_on_gpu(const Model& model, const Table& table, const Scoring& scoring,
                     bool with_nodes, Job& job);

}  // namespace weald
