// Grows many trees in parallel and hands each to a consumer, which may keep it or drop it.
#pragma once

#include <functional>

#include "grow/options.h"
#include "grow/pre_tree.h"
#include "grow/row_weights.h"

namespace weald {

struct WantedRows;

// A search that runs outside this process's memory, such as on a GPU.
class RemoteSearch {
 public:
  virtual ~RemoteSearch() = default;
  // How many trees it can search at once.
  virtual size_t most_trees() const = 0;
  virtual std::unique_ptr<Proposer> create_proposer() const = 0;
};

// All that decides the trees.
struct Recipe {
  const Frame& frame;
  const Target& target;
  const TreeOptions& options;
  const Sampling& sampling;
  uint64_t seed;
  const RemoteSearch* remote = nullptr;  // replaces the CPU's searches
  const WantedRows* wanted = nullptr;    // if given, branches that none of them reaches may be cut
};

// Valid only during the call to the consumer.
struct GrownTree {
  size_t index;
  const PreTree& pre_tree;
  const FrontierMap& frontier;
  const RowStore& store;                  // of all the training rows
  int weight_exponent;                    // as in LossWeights
  std::span<const uint32_t> counts = {};  // for each training row: 0 if it is out of bag

  RowSet leaf(size_t leaf_index) const { return frontier.leaf(leaf_index, store); }
};

// Called from several threads at once, in no fixed order.
using TreeConsumer = std::function<void(const GrownTree&)>;

// Grows the trees with indices from `first` up to `end`. The job advances once for each.
void grow_trees(const Recipe& recipe, size_t first, size_t end, Job& job,
                const TreeConsumer& consume);

}  // namespace weald
