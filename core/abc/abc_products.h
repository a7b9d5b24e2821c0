// The matrix product under LDA and PLS. A BLAS would round differently with each library and number
// of threads, and one seed must give one result.
#pragma once

#include <cstddef>

#include "support/job.h"

namespace weald::abc {

// A strip holds this many vectors side by side: entry k of vector i is at k * kStrip + i.
inline constexpr size_t kStrip = 16;

// Adds `sign` times the dot products of two strips' vectors to a kStrip x kStrip tile.
using AddProducts = void(const double* left, const double* right, size_t depth, double sign,
                         double* tile, size_t stride);

struct Triangle;
// Does so for each tile whose row and column are both in strip `corner` or later. `strips` has
// those strips, one after another.
void add_all_products(const double* strips, size_t depth, double sign, Triangle& matrix,
                      size_t corner, Job& job);

AddProducts* avx2_products();
AddProducts* avx512_products();

}  // namespace weald::abc
