#pragma once

#include <cstddef>
#include <vector>

namespace weald {

// The Gauss-Legendre rule on [0, 1]. With n points it is exact for polynomials of degree below 2n.
struct Quadrature {
  explicit Quadrature(size_t count);

  std::vector<double> points;
  std::vector<double> weights;
};

}  // namespace weald
