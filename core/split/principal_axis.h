// Puts points in several dimensions into one order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace weald {

// `points` is dimensions x stride. Overwrites its first row with each point's place along the first
// principal axis of the weighted points. Sums run in `order`, which lists them all.
void project_on_principal_axis(std::span<const uint32_t> order, const double* weights,
                               size_t dimensions, size_t stride, double* points);

// Fills `order` with the positions of the keys, from the least key up. Keys must differ.
void order_by_key(std::span<const int64_t> keys, uint32_t* order);

}  // namespace weald
