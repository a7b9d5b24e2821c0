#include "abc/abc_matrix.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace weald::abc {
namespace {

constexpr size_t kPanel = 8 * kStrip;
// Of a variable's variance: less than this left unexplained by earlier ones is taken for rounding.
constexpr double kLeastNewShare = 1e-8;
constexpr int kMostSweeps = 50;

void rotate(double& a, double& b, double cosine, double sine) {
  const double turned = (cosine * a) - (sine * b);
  b = (sine * a) + (cosine * b);
  a = turned;
}

}  // namespace

double dot(const double* a, std::span<const double> b) {
  std::array<double, 4> sums{};
  size_t i = 0;
  for (; i + 4 <= b.size(); i += 4) {
    for (size_t lane = 0; lane < 4; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  for (; i < b.size(); ++i) sums[0] += a[i] * b[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void add_multiple(std::span<double> to, double factor, const double* from) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

Vector Triangle::times(const Vector& vector) const {
  Vector product(vector.size());
  for (size_t i = 0; i < vector.size(); ++i) {
    product[i] = dot(row(i), {vector.data(), i + 1});
    add_multiple({product.data(), i}, vector[i], row(i));
  }
  return product;
}

// A panel of columns at a time: finish them, then take their products off all later columns.
Cholesky::Cholesky(Triangle correlations, Job& job)
    : lower_(std::move(correlations)), reciprocals_(lower_.padded_size) {
  Vector strips(lower_.padded_size * kPanel);
  for (size_t first = 0; first < lower_.padded_size; first += kPanel) {
    const size_t end = std::min(lower_.padded_size, first + kPanel);
    factor_corner(first, end);
    if (end == lower_.padded_size) break;
    const size_t below = (lower_.padded_size - end) / kStrip;
    job.parallel_for(below, below * kPanel * kPanel, [&](size_t strip, size_t /*worker*/) {
      factor_strip(first, end, end + (strip * kStrip), &strips[strip * kStrip * kPanel]);
    });
    add_all_products(strips.data(), kPanel, -1, lower_, end / kStrip, job);
  }
}

void Cholesky::factor_corner(size_t first, size_t end) {
  for (size_t i = first; i < end; ++i) {
    double* own = lower_.row(i);
    for (size_t column = first; column <= i; ++column) {
      double rest = own[column];
      for (size_t k = first; k < column; ++k) rest -= lower_.row(column)[k] * own[k];
      if (column == i && rest > kLeastNewShare) reciprocals_[i] = 1 / std::sqrt(rest);
      own[column] = rest * reciprocals_[column];
    }
  }
}

// Finishes columns `first` to `end` of the kStrip rows from `top`, and leaves a copy in `strip`.
void Cholesky::factor_strip(size_t first, size_t end, size_t top, double* strip) {
  for (size_t column = first; column < end; ++column) {
    std::array<double, kStrip> rest{};
    for (size_t i = 0; i < kStrip; ++i) rest[i] = lower_.row(top + i)[column];
    for (size_t k = first; k < column; ++k)
      add_multiple(rest, -lower_.row(column)[k], strip + ((k - first) * kStrip));
    for (size_t i = 0; i < kStrip; ++i) {
      lower_.row(top + i)[column] = strip[((column - first) * kStrip) + i] =
          rest[i] * reciprocals_[column];
    }
  }
}

Vector Cholesky::solve(Vector b) const {
  for (size_t i = 0; i < b.size(); ++i)
    b[i] = (b[i] - dot(lower_.row(i), {b.data(), i})) * reciprocals_[i];
  return b;
}

Vector Cholesky::solve_transposed(Vector b) const {
  for (size_t i = b.size(); i-- > 0;) {
    b[i] *= reciprocals_[i];
    add_multiple({b.data(), i}, -b[i], lower_.row(i));
  }
  return b;
}

// Jacobi's method: each rotation clears one cell off the diagonal.
std::vector<Eigenpair> eigenpairs(std::vector<Vector> matrix, const Job& job) {
  const size_t size = matrix.size();
  std::vector<Eigenpair> pairs(size, {.value = 0, .vector = Vector(size)});
  double trace = 0;
  for (size_t i = 0; i < size; ++i) {
    pairs[i].vector[i] = 1;
    trace += std::abs(matrix[i][i]);
  }
  bool turned = true;
  for (int sweep = 0; turned && sweep < kMostSweeps; ++sweep) {
    turned = false;
    for (size_t p = 0; p < size; ++p) {
      job.throw_if_cancelled();
      for (size_t q = p + 1; q < size; ++q) {
        if (std::abs(matrix[p][q]) <= 0x1p-52 * trace) continue;
        turned = true;
        const double ratio = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
        const double tangent =
            std::copysign(1.0, ratio) / (std::abs(ratio) + std::sqrt((ratio * ratio) + 1));
        const double cosine = 1 / std::sqrt((tangent * tangent) + 1);
        const double sine = tangent * cosine;
        for (size_t i = 0; i < size; ++i) rotate(matrix[i][p], matrix[i][q], cosine, sine);
        for (size_t i = 0; i < size; ++i) {
          rotate(matrix[p][i], matrix[q][i], cosine, sine);
          rotate(pairs[p].vector[i], pairs[q].vector[i], cosine, sine);
        }
      }
    }
  }
  for (size_t i = 0; i < size; ++i) pairs[i].value = matrix[i][i];
  for (auto next = pairs.begin(); next != pairs.end(); ++next)
    std::iter_swap(next, std::ranges::max_element(next, pairs.end(), {}, &Eigenpair::value));
  return pairs;
}

}  // namespace weald::abc
