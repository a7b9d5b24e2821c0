// Sorts every lane of a short array of vectors at once, without a data-dependent branch: a fixed
// network on blocks of eight, then bitonic merges, several stages to each pass through memory.
#pragma once

#include <bit>

#include "support/vector.h"

WEALD_KERNELS_BEGIN

inline constexpr size_t kMostSorted = 256;
inline constexpr uint32_t kSortPadding = UINT32_MAX;

namespace network {

WEALD_INLINE void order(Words& low, Words& high) {
  const Words least = smaller(low, high);
  high = larger(low, high);
  low = least;
}

// The 19 comparisons of Batcher's odd-even merge sort.
WEALD_INLINE void sort_eight(Words* rows) {
  constexpr int kPairs[19][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6},
                                 {5, 7}, {1, 2}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
                                 {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
  Words v[8];
  WEALD_UNROLL
  for (size_t i = 0; i < 8; ++i) v[i] = rows[i];
  WEALD_UNROLL
  for (const auto& pair : kPairs) order(v[pair[0]], v[pair[1]]);
  WEALD_UNROLL
  for (size_t i = 0; i < 8; ++i) rows[i] = v[i];
}

// Sorts a block whose halves are sorted (kHalves), or which is bitonic. Rows from `size` on are
// padding, which never moves.
template <size_t kBlock, bool kHalves>
inline void merge(Words* rows, size_t size) {
  constexpr size_t kStep = kBlock <= 16 ? 1 : kBlock <= 64 ? 8 : 16;
  constexpr size_t kCount = kBlock / kStep;
  for (size_t i = 0; i < kStep; ++i) {
    const size_t upper = kHalves ? kStep - 1 - i : i;
    Words v[kCount];
    WEALD_UNROLL
    for (size_t t = 0; t < kCount; ++t) v[t] = rows[(t * kStep) + (t < kCount / 2 ? i : upper)];
    WEALD_UNROLL
    for (int stage = std::countr_zero(kCount) - 1; stage >= 0; --stage) {
      const size_t gap = size_t{1} << stage;
      const size_t partner = kHalves && 2 * gap == kCount ? kCount - 1 : gap;
      WEALD_UNROLL
      for (size_t t = 0; t < kCount; ++t) {
        if ((t & gap) == 0) order(v[t], v[t ^ partner]);
      }
    }
    WEALD_UNROLL
    for (size_t t = 0; t < kCount; ++t) rows[(t * kStep) + (t < kCount / 2 ? i : upper)] = v[t];
  }
  if constexpr (kStep > 1) {
    const size_t end = std::min(size, kBlock);
    for (size_t first = 0; first < end; first += kStep) merge<kStep, false>(rows + first, kStep);
  }
}

template <size_t kBlock>
inline void merge_from(Words* rows, size_t size) {
  if (size <= kBlock / 2) return;
  for (size_t first = 0; first + (kBlock / 2) < size; first += kBlock) {
    merge<kBlock, true>(rows + first, size - first);
  }
  if constexpr (kBlock < kMostSorted) merge_from<2 * kBlock>(rows, size);
}

}  // namespace network

// `rows` must have room for kMostSorted + 8 vectors; those from `size` on become padding.
WEALD_INLINE void sort_lanes(Words* rows, size_t size) {
  const size_t padded = std::bit_ceil(size);
  size_t filled = size;
  do {
    WEALD_UNROLL
    for (size_t i = 0; i < 8; ++i) rows[filled++] = splat<Words>(kSortPadding);
  } while (filled < padded);
  network::sort_eight(rows);
  if (size <= 8) return;
  for (size_t first = 8; first < size; first += 8) network::sort_eight(rows + first);
  network::merge_from<16>(rows, size);
}

WEALD_KERNELS_END
