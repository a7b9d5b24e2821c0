// AddProducts for one instruction set. Include it in one source file for each.
#pragma once

#include <cstring>

#include "abc/abc_products.h"
#include "support/simd.h"

WEALD_KERNELS_BEGIN

// Each cell is summed on its own and in order, so the width of the vectors changes no bit.
inline void add_products_kernel(const double* left, const double* right, size_t depth, double sign,
                                double* tile, size_t stride) {
#if defined(WEALD_AVX512)
  constexpr size_t kWidth = 8;
  constexpr size_t kRows = 8;
#elif defined(WEALD_AVX2)
  constexpr size_t kWidth = 4;
  constexpr size_t kRows = 4;
#else
  constexpr size_t kWidth = 2;
  constexpr size_t kRows = 4;
#endif
  using Vector [[gnu::vector_size(kWidth * sizeof(double))]] = double;
  for (size_t row = 0; row < abc::kStrip; row += kRows) {
    for (size_t column = 0; column < abc::kStrip; column += 2 * kWidth) {
      Vector sums[2 * kRows] = {};
      for (size_t step = 0; step < depth * abc::kStrip; step += abc::kStrip) {
        Vector low;
        Vector high;
        std::memcpy(&low, right + step + column, sizeof low);
        std::memcpy(&high, right + step + column + kWidth, sizeof high);
        WEALD_UNROLL
        for (size_t i = 0; i < kRows; ++i) {
          sums[2 * i] += low * left[step + row + i];
          sums[(2 * i) + 1] += high * left[step + row + i];
        }
      }
      WEALD_UNROLL
      for (size_t i = 0; i < 2 * kRows; ++i) {
        double* place = tile + ((row + (i / 2)) * stride) + column + (i % 2 * kWidth);
        Vector cells;
        std::memcpy(&cells, place, sizeof cells);
        cells += sums[i] * sign;
        std::memcpy(place, &cells, sizeof cells);
      }
    }
  }
}

WEALD_KERNELS_END
