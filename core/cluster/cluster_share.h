// One worker's slabs, and what every worker knows of the whole table: its shape, its levels, who
// holds which rows, and all the labels and weights.
#pragma once

#include <string>
#include <vector>

#include "cluster/cluster_network.h"
#include "cluster/cluster_slab.h"
#include "frame/schema.h"

namespace weald::cluster {

inline constexpr double kMostClasses = 65'536;

// Slabs in the order of the table, and the bytes that they view.
struct Slabs {
  std::vector<Slab> slabs;
  std::shared_ptr<const void> storage;
};

// Where one slab lies.
struct Extent {
  uint64_t place;
  size_t first_row;
  size_t rows;
  size_t worker;
};

struct Share {
  // All workers call it together. `names` has one for each predictor, or none.
  Share(std::vector<std::string> packed, Labels names, bool classifies, bool weighted,
        Network& network);

  // All workers call it together. Each gets every row of the predictors that wants(worker, column).
  Slabs fetch(const std::function<bool(size_t, size_t)>& wants, Network& network) const;
  // The numbers of one worker's rows, ascending.
  std::vector<uint32_t> rows_of(size_t worker) const;

  Slabs own;
  std::vector<Extent> extents;
  size_t rows = 0;
  size_t entries = 0;       // cells that are not zero
  size_t packed_bytes = 0;  // of all the slabs
  Schema schema;
  Table y;
  Table weights;
};

}  // namespace weald::cluster
