// Turns one column's values into dense ranks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/buffer.h"
#include "support/job.h"

namespace weald {

inline constexpr uint32_t kNoRank = UINT32_MAX;

// Holds scratch space, so keep one for many columns. T is float or double.
template <class T>
class Presorter {
 public:
  explicit Presorter(const Job& job) : job_(job) {}

  // Afterwards values[i] == distinct()[ranks()[i]], or ranks()[i] is kNoRank where it is NaN.
  void rank(std::span<const T> values);

  uint32_t* ranks() { return ranks_.data(); }
  std::span<const T> distinct() const { return {distinct_.data(), distinct_count_}; }  // ascending
  bool any_missing() const { return any_missing_; }

 private:
  bool rank_by_counting(std::span<const T> values);
  void rank_by_sorting(std::span<const T> values);
  uint64_t* sort_by_high_half(size_t size);

  const Job& job_;
  Buffer<uint32_t> ranks_;
  Buffer<T> distinct_;
  size_t distinct_count_ = 0;
  bool any_missing_ = false;
  Buffer<uint64_t> items_;  // an order-preserving key above a row number
  Buffer<uint64_t> spare_;
  std::vector<uint32_t> counters_;
};

}  // namespace weald
