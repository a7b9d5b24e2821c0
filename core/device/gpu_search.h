// The restaged search on a GPU, as a source of proposers for the level grower.
#pragma once

#include "device/gpu_forest_api.h"
#include "device/gpu_library.h"
#include "grow/grow_trees.h"

namespace weald::gpu {

// Refuses what only the CPU can do, and a missing library, before any work is done.
void check_supported(const TreeOptions& options, bool sparse);

// Whether the GPU can rank the table by itself. Labels and bins need a Frame from the host.
bool ranks_alone(const Table& table, const Schema& schema, size_t bins);

class Search final : public RemoteSearch {
 public:
  // Presorts `table` if the recipe's frame is an outline, or else the frame's ranks.
  Search(const Recipe& recipe, const Table& table, Job& job);

  size_t most_trees() const override { return most_trees_; }
  std::unique_ptr<Proposer> create_proposer() const override;

 private:
  void add_columns(const Table& table, Job& job);

  Recipe recipe_;
  const ForestApi& api_;
  Handle<Presorted> presorted_;
  size_t most_trees_ = 0;
};

}  // namespace weald::gpu
