// An array with an item for each column. Very wide sparse data leaves most columns empty; those
// then share one item, so that memory follows the stored values.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "support/buffer.h"

namespace weald {

// Numbers the columns that have items of their own, from 1 up. The others have slot 0.
class ColumnSlots {
 public:
  // `held` may come in any order, and with repeats.
  ColumnSlots(size_t columns, std::span<const uint32_t> held) : words_((columns / 32) + 1) {
    for (const uint32_t column : held) words_[column / 32].bits |= 1U << (column % 32);
    for (uint32_t i = 0; i < words_.size(); ++i) {
      words_[i].first = static_cast<uint32_t>(held_.size() + 1);
      for (uint32_t bits = words_[i].bits; bits != 0; bits &= bits - 1)
        held_.push_back((32 * i) + std::countr_zero(bits));
    }
  }

  // Ascending.
  const std::vector<uint32_t>& held() const { return held_; }
  uint32_t of(size_t column) const {
    const Word word = words_[column / 32];
    const uint32_t bit = 1U << (column % 32);
    return (word.bits & bit) == 0 ? 0 : word.first + std::popcount(word.bits & (bit - 1));
  }

 private:
  struct Word {
    uint32_t bits = 0;
    uint32_t first = 0;
  };

  std::vector<Word> words_;
  std::vector<uint32_t> held_;
};

template <class T>
class ByColumn {
 public:
  ByColumn() = default;
  explicit ByColumn(std::vector<T> items) : size_(items.size()), items_(std::move(items)) {}
  // Without `slots`, every column has its own item.
  explicit ByColumn(size_t size, std::shared_ptr<const ColumnSlots> slots = nullptr)
      : size_(size), slots_(std::move(slots)) {
    const size_t count = slots_ ? slots_->held().size() + 1 : size;
    reserve_large(items_, count);
    items_.resize(count);
  }

  size_t size() const { return size_; }
  const std::shared_ptr<const ColumnSlots>& slots() const { return slots_; }
  T& operator[](size_t column) { return items_[slot(column)]; }
  const T& operator[](size_t column) const { return items_[slot(column)]; }

  // Each item once, and the column of each. That of the shared item is meaningless.
  std::vector<T>& items() { return items_; }
  const std::vector<T>& items() const { return items_; }
  size_t column_of(size_t item) const {
    return slots_ && item > 0 ? slots_->held()[item - 1] : item;
  }

 private:
  size_t slot(size_t column) const {
    if (slots_) [[unlikely]]
      return slots_->of(column);
    return column;
  }

  size_t size_ = 0;
  std::shared_ptr<const ColumnSlots> slots_;
  std::vector<T> items_;
};

}  // namespace weald
