#include "split/principal_axis.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace weald {

// A few rounds of power iteration, from the point that lies farthest out.
void project_on_principal_axis(std::span<const uint32_t> order, const double* weights,
                               size_t dimensions, size_t stride, double* points) {
  constexpr int kRounds = 4;
  const size_t size = order.size();
  std::vector<double> scratch(size + dimensions);
  const std::span places(scratch.data(), size);
  const std::span axis(scratch.data() + size, dimensions);
  const auto weighted_sum = [&](const auto& term) {
    double sum = 0;
    for (const uint32_t i : order) sum += weights[i] * term(i);
    return sum;
  };

  const double weight = weighted_sum([](size_t /*i*/) { return 1.0; });
  for (size_t d = 0; d < dimensions; ++d) {
    double* row = points + (d * stride);
    const double centre = weighted_sum([&](size_t i) { return row[i]; }) / weight;
    for (size_t i = 0; i < size; ++i) {
      row[i] -= centre;
      places[i] += row[i] * row[i];
    }
  }
  const size_t farthest =
      std::ranges::max(order, {}, [&](size_t i) { return weights[i] * places[i]; });
  for (size_t d = 0; d < dimensions; ++d) axis[d] = points[(d * stride) + farthest];
  for (int round = 0; round <= kRounds; ++round) {
    const double length =
        std::sqrt(std::inner_product(axis.begin(), axis.end(), axis.begin(), 0.0));
    std::ranges::fill(places, 0);
    for (size_t d = 0; length > 0 && d < dimensions; ++d) {
      for (size_t i = 0; i < size; ++i) places[i] += points[(d * stride) + i] * (axis[d] / length);
    }
    for (size_t d = 0; round < kRounds && d < dimensions; ++d) {
      axis[d] = weighted_sum([&](size_t i) { return places[i] * points[(d * stride) + i]; });
    }
  }
  std::ranges::copy(places, points);
}

void order_by_key(std::span<const int64_t> keys, uint32_t* order) {
  std::iota(order, order + keys.size(), 0);
  std::sort(order, order + keys.size(), [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
}

}  // namespace weald
