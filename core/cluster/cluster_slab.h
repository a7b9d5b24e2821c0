// Consecutive rows of the table, packed by column: each in the narrowest type that holds its values
// exactly, and without its zeros if they are most of it. A column of zeros takes no bytes. The
// label and the weight are two further columns, after the predictors.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster_message.h"
#include "frame/table.h"

namespace weald::cluster {

inline constexpr size_t kMostSlabRows = size_t{1} << 16;

// One column of a slab.
struct Chunk {
  size_t column;
  ValueType type;
  size_t count;
  std::span<const char> rows;  // 16 bits for each value, unless every row has one
  std::span<const char> values;

  size_t row(size_t i) const {
    uint16_t listed = 0;
    if (rows.empty()) return i;
    std::memcpy(&listed, &rows[2 * i], sizeof listed);
    return listed;
  }
  void write(Outbox& out) const;
};

// A categorical column's labels, by first appearance in the slab. Text is stored as positions among
// them, and numbers as they are.
struct SlabLevels {
  bool is_text = false;
  Labels labels;
  std::vector<uint32_t> rows = {};  // of each
};

// Views the bytes that it was read from.
struct Slab {
  Slab(uint64_t own_place, size_t height, size_t width)
      : place(own_place), rows(height), columns(width), entries(0) {}
  explicit Slab(Inbox& in);

  using Filter = std::function<bool(size_t column)>;
  void write(Outbox& out, const Filter& keeps_levels, const Filter& keeps_values) const;
  // What comes before the number of chunks, and the chunks themselves.
  void write_header(Outbox& out, const Filter& keeps_levels) const;

  uint64_t place;  // slabs are in this order in the table
  size_t rows;
  size_t columns;  // of predictors
  size_t entries;  // their cells that are not zero
  std::map<size_t, SlabLevels> levels;
  std::map<size_t, ColumnKind> times;  // the columns of dates and of durations
  std::vector<Chunk> chunks;           // ascending by column
};

}  // namespace weald::cluster
