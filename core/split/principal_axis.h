// Puts points in several dimensions into one order, on the CPU and on the GPU.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "support/simd.h"

namespace weald {

// `points` is dimensions x stride. Overwrites its first row with each point's place along the first
// principal axis of the weighted points: a few rounds of power iteration, from the point that lies
// farthest out. Sums run in `order`, which lists all `size` points. `memory` holds size +
// dimensions numbers.
WEALD_SHARED inline void project_on_principal_axis(const uint32_t* order, size_t size,
                                                   const double* weights, size_t dimensions,
                                                   size_t stride, double* points, double* memory) {
  constexpr int kRounds = 4;
  double* places = memory;
  double* axis = memory + size;
  const auto weighted_sum = [&](const auto& term) {
    double sum = 0;
    for (size_t k = 0; k < size; ++k) sum += weights[order[k]] * term(order[k]);
    return sum;
  };

  const double weight = weighted_sum([](size_t /*i*/) { return 1.0; });
  for (size_t i = 0; i < size; ++i) places[i] = 0;
  for (size_t d = 0; d < dimensions; ++d) {
    double* row = points + (d * stride);
    const double centre = weighted_sum([&](size_t i) { return row[i]; }) / weight;
    for (size_t i = 0; i < size; ++i) {
      row[i] -= centre;
      places[i] += row[i] * row[i];
    }
  }
  size_t farthest = order[0];
  for (size_t k = 1; k < size; ++k) {
    const size_t i = order[k];
    if (weights[i] * places[i] > weights[farthest] * places[farthest]) farthest = i;
  }
  for (size_t d = 0; d < dimensions; ++d) axis[d] = points[(d * stride) + farthest];

  for (int round = 0; round <= kRounds; ++round) {
    double squares = 0;
    for (size_t d = 0; d < dimensions; ++d) squares += axis[d] * axis[d];
    const double length = sqrt(squares);
    for (size_t i = 0; i < size; ++i) places[i] = 0;
    for (size_t d = 0; length > 0 && d < dimensions; ++d) {
      const double step = axis[d] / length;
      for (size_t i = 0; i < size; ++i) places[i] += points[(d * stride) + i] * step;
    }
    for (size_t d = 0; round < kRounds && d < dimensions; ++d) {
      axis[d] = weighted_sum([&](size_t i) { return places[i] * points[(d * stride) + i]; });
    }
  }
  for (size_t i = 0; i < size; ++i) points[i] = places[i];
}

}  // namespace weald
