// Forest weights (Meinshausen, 2006). A training row's weight is its share of the leaf that the
// scored row reaches, averaged over the trees.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "forest/leaf_blocks.h"

namespace weald {

// A training row, counted through all the training sets.
struct Neighbour {
  size_t row;
  double weight;
};

bool keeps_leaves(const Model& model);
// `what` names the result that needs them.
void require_leaves(const Model& model, const std::string& what);
size_t count_training_rows(const Model& model);
// Of all the training sets, in turn.
std::vector<double> training_responses(const Model& model, size_t output);

// The training rows in the leaves that one row reached. All weights sum to 1, unless every tree
// skips the row.
struct Neighbourhood {
  struct Leaf {
    uint32_t member;
    uint32_t index;
  };

  std::span<Neighbour> listed;     // may be reordered
  std::span<const Leaf> unlisted;  // each weighs 1 / trees
  size_t trees;
};

// Calls use(row, neighbourhood), from several threads. Leaves of `too_many` rows or more are not
// listed.
void for_each_neighbourhood(const Model& model, const RowSource& source, const RowMasks& skipped,
                            size_t too_many, Job& job,
                            const std::function<void(size_t, const Neighbourhood&)>& use);

// The same weights, to the bit, from trees that are met in order and then dropped. A row takes
// memory for its distinct neighbours, however many trees there are.
class Neighbourhoods {
 public:
  Neighbourhoods(size_t rows, size_t training_rows)
      : lists_(rows), trees_(rows), places_(rows > 0 ? training_rows : 0) {}

  void add(size_t row, const LeafMembers& members, size_t leaf);
  size_t size(size_t row) const { return lists_[row].size(); }
  // Empties a row's list. Neighbours may repeat, and the weights from each tree add up to 1.
  std::vector<Neighbour> take(size_t row) { return std::exchange(lists_[row], {}); }
  std::vector<std::vector<Neighbour>> finish(const Job& job);

 private:
  std::vector<std::vector<Neighbour>> lists_;
  std::vector<size_t> trees_;
  std::vector<uint32_t> places_;
};

// Adds the weights of rows whose nodes are known (trees x rows; negative if skipped) to `out`,
// which is training rows x rows.
void weights_from_nodes(const Model& model, std::span<const int32_t> nodes, size_t rows, Job& job,
                        double* out);

// Rows x training rows, as a compressed sparse row matrix.
struct ForestWeights {
  std::vector<int64_t> row_starts;
  std::vector<int64_t> columns;
  std::vector<double> weights;
  size_t training_rows = 0;
};
// Takes each row's neighbours, in the order of the training rows.
ForestWeights compress_weights(std::vector<std::vector<Neighbour>> by_row, size_t training_rows);
ForestWeights forest_weights(const Model& model, const Table& table, Job& job);

}  // namespace weald
