#include "support/quadrature.h"

#include <numbers>

namespace weald {
namespace {

// Only a first guess, but one that does not depend on the math library.
double cosine(double angle) {
  double sum = 1;
  double term = 1;
  for (int power = 2; power <= 40; power += 2)
    sum += term *= -angle * angle / (power * (power - 1));
  return sum;
}

}  // namespace

// Newton's method finds each root of the Legendre polynomial.
Quadrature::Quadrature(size_t count) {
  const auto n = static_cast<double>(count);
  for (size_t i = 0; i < count; ++i) {
    double x = cosine(std::numbers::pi * (static_cast<double>(i) + 0.75) / (n + 0.5));
    double slope = 1;
    for (int step = 0; step < 8; ++step) {
      double value = 1;
      double before = 0;
      for (size_t degree = 1; degree <= count; ++degree) {
        const auto k = static_cast<double>(degree);
        const double next = ((((2 * k) - 1) * x * value) - ((k - 1) * before)) / k;
        before = value;
        value = next;
      }
      slope = n * ((x * value) - before) / ((x * x) - 1);
      x -= value / slope;
    }
    points.push_back((1 - x) / 2);
    weights.push_back(1 / ((1 - (x * x)) * slope * slope));
  }
}

}  // namespace weald
