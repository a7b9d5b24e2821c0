// The left child's weight in each class as a cut moves along a folded table, which lacks them.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "split/level_keys.h"
#include "split/level_table.h"

WEALD_KERNELS_BEGIN

class LeftClasses {
 public:
  // `order` and `subsets` are as in TableCuts. All must last while at() is called.
  void begin(const NodeCells& cells, const LevelTable& table, std::span<const uint32_t> order,
             bool subsets) {
    cells_ = &cells;
    table_ = &table;
    order_ = order;
    subsets_ = subsets;
    step_ = 0;
    left_.assign(cells.channels, 0);
    if (table.implicit() == LevelTable::kNone) return;
    implicit_ = cells.totals;
    for (size_t position = 0; position < table.size(); ++position) {
      if (position != table.implicit()) table.add_classes_of(position, -1, cells, implicit_.data());
    }
  }

  // By channel. Steps must not descend.
  const double* at(size_t step) {
    while (step_ < step) {
      const size_t place = subsets_ ? std::countr_zero(step_ + 1) : step_;
      ++step_;
      move(order_[place], subsets_ && ((subset_at(step_) >> place) & 1) == 0 ? -1 : 1);
    }
    return left_.data();
  }

 private:
  void move(size_t position, double sign) {
    if (position != table_->implicit())
      return table_->add_classes_of(position, sign, *cells_, left_.data());
    for (size_t c = 0; c < left_.size(); ++c) left_[c] += sign * implicit_[c];
  }

  const NodeCells* cells_ = nullptr;
  const LevelTable* table_ = nullptr;
  std::span<const uint32_t> order_;
  bool subsets_ = false;
  size_t step_ = 0;
  std::vector<double> left_;
  std::vector<double> implicit_;
};

WEALD_KERNELS_END
