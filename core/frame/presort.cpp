#include "frame/presort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

namespace weald {
namespace {

// Orders floats as unsigned integers. Adding zero merges -0 with 0.
uint32_t key_of(float value) {
  const auto bits = std::bit_cast<uint32_t>(value + 0.0F);
  return bits ^ (static_cast<uint32_t>(static_cast<int32_t>(bits) >> 31) | 0x80000000U);
}

float value_of(uint32_t key) {
  return std::bit_cast<float>(key ^ ((key >> 31) != 0 ? 0x80000000U : 0xffffffffU));
}

uint32_t row_of(uint64_t item) { return static_cast<uint32_t>(item); }

// Least-significant-digit radix sort on the high halves. Returns whichever array holds the result.
template <int kBits>
uint64_t* radix_sort(uint64_t* items, uint64_t* spare, size_t size,
                     std::vector<uint32_t>& counters, const Job& job) {
  constexpr size_t kPasses = (32 + kBits - 1) / kBits;
  constexpr size_t kDigits = size_t{1} << kBits;
  const auto digit = [](uint64_t item, size_t pass) {
    return (item >> (32 + (pass * kBits))) % kDigits;
  };
  counters.assign(kPasses * kDigits, 0);
  uint32_t* counts = counters.data();
  for (size_t i = 0; i < size; ++i) {
#pragma GCC unroll 4
    for (size_t pass = 0; pass < kPasses; ++pass) ++counts[(pass * kDigits) + digit(items[i], pass)];
  }
  for (size_t pass = 0; pass < kPasses; ++pass, counts += kDigits) {
    if (counts[digit(items[0], pass)] == size) continue;
    job.throw_if_cancelled();
    std::exclusive_scan(counts, counts + kDigits, counts, 0U);
    for (size_t i = 0; i < size; ++i) spare[counts[digit(items[i], pass)]++] = items[i];
    std::swap(items, spare);
  }
  return items;
}

}  // namespace

template <class T>
void Presorter<T>::rank(std::span<const T> values) {
  ranks_.reserve(values.size());
  distinct_.reserve(values.size() + 1);
  distinct_count_ = 0;
  if (!rank_by_counting(values)) rank_by_sorting(values);
}

// Serves whole numbers that span a short range: pixels, counts, codes and indicators.
template <class T>
bool Presorter<T>::rank_by_counting(std::span<const T> values) {
  constexpr size_t kStretch = 256;  // between looks at whether to give up
  constexpr T kLimit = 1 << 23;
  constexpr int32_t kMissing = INT32_MAX;
  const size_t size = values.size();
  auto* wholes = reinterpret_cast<int32_t*>(ranks_.data());
  int32_t least = kMissing;
  int32_t most = INT32_MIN;
  int32_t most_or_missing = INT32_MIN;
  for (size_t begin = 0; begin < size; begin += kStretch) {
    int32_t misfits = 0;
    for (size_t i = begin; i < std::min(size, begin + kStretch); ++i) {
      const T value = values[i];
      const auto whole = static_cast<int32_t>(std::abs(value) < kLimit ? value : 0);
      const bool present = !std::isnan(value);
      misfits |= static_cast<int32_t>(present & (static_cast<T>(whole) != value));
      wholes[i] = present ? whole : kMissing;
      least = std::min(least, wholes[i]);
      most = std::max(most, present ? whole : INT32_MIN);
      most_or_missing = std::max(most_or_missing, wholes[i]);
    }
    if (misfits != 0) return false;
  }
  if (least > most || static_cast<size_t>(most - least) > (2 * size) + 256) return false;

  any_missing_ = most_or_missing == kMissing;
  const int32_t span = most - least + 1;
  counters_.assign(span + 1, 0);
  uint32_t* rank_of = counters_.data();
  for (size_t i = 0; i < size; ++i) {
    wholes[i] = std::min(wholes[i], most + 1) - least;
    rank_of[wholes[i]] = 1;
  }
  uint32_t count = 0;
  for (int32_t offset = 0; offset < span; ++offset) {
    distinct_[count] = static_cast<T>(least + offset);
    count += std::exchange(rank_of[offset], count);
  }
  rank_of[span] = kNoRank;
  distinct_count_ = count;
  if (any_missing_ || count != static_cast<uint32_t>(span)) {
    for (size_t i = 0; i < size; ++i) ranks_[i] = rank_of[wholes[i]];
  }
  return true;
}

template <class T>
uint64_t* Presorter<T>::sort_by_high_half(size_t size) {
  if (size < 48) {
    std::sort(items_.data(), items_.data() + size);
    return items_.data();
  }
  const auto sort = size < 4096 ? radix_sort<8> : radix_sort<11>;
  return sort(items_.data(), spare_.reserve(size), size, counters_, job_);
}

// Doubles are sorted by a float that keeps their order, and then within the runs that it merges.
// That float is their distance from a typical value, so that a large offset costs it no digits.
template <class T>
void Presorter<T>::rank_by_sorting(std::span<const T> values) {
  constexpr bool kDouble = std::is_same_v<T, double>;
  constexpr T kLargest = std::numeric_limits<float>::max();
  const T middle = values[values.size() / 2];
  const T origin = std::isfinite(middle) ? middle : 0;
  uint64_t* items = items_.reserve(values.size());
  uint32_t* ranks = ranks_.data();
  size_t size = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    const T rough = kDouble ? std::clamp(values[row] - origin, -kLargest, kLargest) : values[row];
    items[size] = (uint64_t{key_of(static_cast<float>(rough))} << 32) | row;
    size += static_cast<size_t>(!std::isnan(values[row]));
  }
  any_missing_ = size < values.size();
  if (any_missing_) std::fill_n(ranks, values.size(), kNoRank);
  items = sort_by_high_half(size);

  T* distinct = distinct_.data();
  T last = std::numeric_limits<T>::quiet_NaN();
  uint32_t rank = kNoRank;
  size_t run_end = 0;
  for (size_t i = 0; i < size; ++i) {
    if (kDouble && i >= run_end) {
      for (run_end = i + 1; run_end < size && (items[run_end] ^ items[i]) >> 32 == 0;) ++run_end;
      const auto less = [&](uint64_t a, uint64_t b) { return values[row_of(a)] < values[row_of(b)]; };
      if (!std::is_sorted(items + i, items + run_end, less)) {
        std::sort(items + i, items + run_end, less);
      }
    }
    const T value = kDouble ? values[row_of(items[i])] + 0 : value_of(items[i] >> 32);
    rank += static_cast<uint32_t>(value != last);
    distinct[rank] = last = value;
    ranks[row_of(items[i])] = rank;
  }
  distinct_count_ = rank + 1;
}

template class Presorter<float>;
template class Presorter<double>;

}  // namespace weald
