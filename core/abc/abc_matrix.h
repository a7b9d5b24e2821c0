// Symmetric matrices: their Cholesky factors and eigenvectors.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "abc/abc_products.h"

namespace weald::abc {

using Vector = std::vector<double>;
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Of the first b.size() entries of a.
double dot(const double* a, std::span<const double> b);
// to += factor * from
void add_multiple(std::span<double> to, double factor, const double* from);

// The lower triangle of a matrix, in tiles of kStrip x kStrip that are padded with zeros.
struct Triangle {
  explicit Triangle(size_t size)
      : strips((size + kStrip - 1) / kStrip),
        padded_size(strips * kStrip),
        cells(start(padded_size)) {}

  // A row ends with the tile on the diagonal.
  static size_t row_length(size_t i) { return ((i / kStrip) + 1) * kStrip; }
  static size_t start(size_t i) {
    return row_length(i) * ((i / kStrip * kStrip / 2) + (i % kStrip));
  }
  double* row(size_t i) { return &cells[start(i)]; }
  const double* row(size_t i) const { return &cells[start(i)]; }
  // The product of its leading rows and columns with a vector.
  Vector times(const Vector& vector) const;

  size_t strips;
  size_t padded_size;
  Vector cells;
};

// The factor L of a correlation matrix L L'. A variable that earlier ones determine is left out: it
// has zero in every solution.
class Cholesky {
 public:
  Cholesky(Triangle correlations, Job& job);

  // These solve L x = b and L' x = b, for the leading b.size() variables.
  Vector solve(Vector b) const;
  Vector solve_transposed(Vector b) const;

 private:
  void factor_corner(size_t first, size_t end);
  void factor_strip(size_t first, size_t end, size_t top, double* strip);

  Triangle lower_;
  Vector reciprocals_;  // of the diagonal; 0 for a variable that is left out
};

struct Eigenpair {
  double value;
  Vector vector;
};
// Of a small symmetric matrix, given by rows. The greatest value comes first.
std::vector<Eigenpair> eigenpairs(std::vector<Vector> matrix, const Job& job);

}  // namespace weald::abc
