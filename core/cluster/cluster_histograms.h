// Integer histograms of a node: each worker adds up its own rows, and one adds up the workers.
#pragma once

#include <span>
#include <vector>

#include "cluster/cluster_network.h"
#include "cluster/cluster_rows.h"
#include "split/level_sums.h"
#include "split/level_table.h"

namespace weald::cluster {

// A node's totals, with the cells of only this worker's rows.
struct OwnCells {
  // `cells` must hold all of the node's rows.
  void keep_own(NodeRows node, const RowPart& part, size_t worker);

  NodeCells cells;
  std::vector<uint32_t> rows;  // their numbers in the worker's frame
};

class Histograms {
 public:
  explicit Histograms(const Frame& frame) : frame_(frame) {}

  void write_own(Outbox& out, uint32_t feature, OwnCells& own);
  static void write(Outbox& out, const LevelSums& sums, const NodeCells& cells);
  // Reads one from each inbox. Refuses them unless together they hold exactly the node's totals.
  LevelSums add_up(std::span<Inbox> inboxes, uint32_t feature, const NodeCells& cells);

 private:
  const Frame& frame_;
  LevelTable table_;
  Buffer<uint32_t> positions_;  // by level, plus one; all zero between calls
  std::vector<double> unsorted_;
};

}  // namespace weald::cluster
