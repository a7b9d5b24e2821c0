// Reads whole columns out of slabs, as if they were one table.
#pragma once

#include <span>
#include <vector>

#include "cluster/cluster_slab.h"
#include "frame/schema.h"

namespace weald::cluster {

class ColumnStore {
 public:
  // The slabs are in order and of the schema's width, and the schema has all their levels. Both
  // must outlive it.
  ColumnStore(std::span<const Slab> slabs, const Schema& schema);

  size_t rows() const { return rows_; }
  // How many values are stored: at least those that are not zero.
  size_t entries(size_t column) const;
  // Those of text are positions among the schema's levels, or the seconds of dates.
  void read(size_t column, std::vector<double>& values) const;
  // The schema's labels if the column holds categories as text, or else null.
  const Labels* labels(size_t column) const;

  // A table that owns its values, and is sparse if they are nearly all zero. It has no names.
  Table table(std::span<const uint32_t> columns) const;
  Table table() const;

 private:
  struct Piece {
    size_t first_row;
    const Chunk* chunk;
  };

  Table sparse_table(std::span<const uint32_t> columns) const;

  std::span<const Slab> slabs_;
  const Schema& schema_;
  size_t rows_ = 0;
  std::vector<std::vector<Piece>> pieces_;  // by column
  std::vector<bool> is_text_;
};

}  // namespace weald::cluster
