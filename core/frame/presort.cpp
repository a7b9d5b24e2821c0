#include "frame/presort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>

#include "support/ordered_key.h"
#include "support/vector.h"

namespace weald {
namespace {

uint32_t row_of(uint64_t item) { return static_cast<uint32_t>(item); }

template <class T>
struct WholeRange {
  T least;
  T most;
  bool any_missing;
};

// Nothing, unless some values are present and all of those are small whole numbers.
template <class T>
std::optional<WholeRange<T>> whole_range(std::span<const T> values) {
  using V [[gnu::vector_size(kVectorBytes)]] = T;
  constexpr size_t kCount = kVectorBytes / sizeof(T);
  constexpr size_t kStretch = 1024;  // between looks at whether to give up
  constexpr T kLimit = 1 << 22;
  constexpr T kShifter = 1.5 / std::numeric_limits<T>::epsilon();  // adding it drops any fraction
  if (values.size() < kCount) return std::nullopt;
  V least = splat<V>(kLimit);
  V most = -least;
  V fraction{};
  decltype(least != most) missing{};
  for (size_t begin = 0; begin < values.size(); begin += kStretch) {
    for (size_t i = begin; i < std::min(values.size(), begin + kStretch); i += kCount) {
      const auto value = load<V>(&values[std::min(i, values.size() - kCount)]);
      const V rest = ((value + kShifter) - kShifter) - value;
      least = smaller(value, least);
      most = larger(value, most);
      fraction = larger(larger(rest, -rest), fraction);
      missing |= is_nan(value);
    }
    if (largest(fraction) > 0) return std::nullopt;
  }
  const WholeRange<T> range{
      .least = smallest(least), .most = largest(most), .any_missing = total(missing) != 0};
  if (range.least <= -kLimit || range.most >= kLimit || range.least > range.most)
    return std::nullopt;
  return range;
}

// Least-significant-digit radix sort on the high halves. Returns whichever array holds the result.
template <int kBits>
uint64_t* radix_sort(uint64_t* items, uint64_t* spare, size_t size, std::vector<uint32_t>& counters,
                     const Job& job) {
  constexpr size_t kPasses = (32 + kBits - 1) / kBits;
  constexpr size_t kDigits = size_t{1} << kBits;
  const auto digit = [](uint64_t item, size_t pass) {
    return (item >> (32 + (pass * kBits))) % kDigits;
  };
  counters.assign(kPasses * kDigits, 0);
  uint32_t* counts = counters.data();
  for (size_t i = 0; i < size; ++i) {
#pragma GCC unroll 4
    for (size_t pass = 0; pass < kPasses; ++pass)
      ++counts[(pass * kDigits) + digit(items[i], pass)];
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
  const std::optional<WholeRange<T>> range = whole_range(values);
  const size_t size = values.size();
  if (!range || range->most - range->least > static_cast<T>((2 * size) + 256)) return false;
  any_missing_ = range->any_missing;
  const auto least = static_cast<int32_t>(range->least);
  const int32_t span = static_cast<int32_t>(range->most) - least + 1;
  const T beyond = range->most + 1;  // stands for NaN
  auto* __restrict wholes = reinterpret_cast<int32_t*>(ranks_.data());
  for (size_t i = 0; i < size; ++i)
    wholes[i] = static_cast<int32_t>(smaller(values[i], beyond)) - least;
  counters_.assign(span + 1, 0);
  uint32_t* __restrict rank_of = counters_.data();
#pragma GCC unroll 8
  for (size_t i = 0; i < size; ++i) rank_of[wholes[i]] = 1;
  uint32_t count = 0;
  for (int32_t offset = 0; offset < span; ++offset) {
    distinct_[count] = static_cast<T>(least + offset);
    count += std::exchange(rank_of[offset], count);
  }
  rank_of[span] = kNoRank;
  distinct_count_ = count;
  if (any_missing_ || count != static_cast<uint32_t>(span)) {
#pragma GCC unroll 8
    for (size_t i = 0; i < size; ++i) wholes[i] = static_cast<int32_t>(rank_of[wholes[i]]);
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
    items[size] = (uint64_t{ordered_key(static_cast<float>(rough))} << 32) | row;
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
      const auto less = [&](uint64_t a, uint64_t b) {
        return values[row_of(a)] < values[row_of(b)];
      };
      if (!std::is_sorted(items + i, items + run_end, less)) {
        std::sort(items + i, items + run_end, less);
      }
    }
    const T value = kDouble ? values[row_of(items[i])] + 0 : value_of_key<float>(items[i] >> 32);
    rank += static_cast<uint32_t>(value != last);
    distinct[rank] = last = value;
    ranks[row_of(items[i])] = rank;
  }
  distinct_count_ = rank + 1;
}

template class Presorter<float>;
template class Presorter<double>;

}  // namespace weald
