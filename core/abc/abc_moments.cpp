#include "abc/abc_moments.h"

#include <algorithm>
#include <cmath>

#include "abc/abc_columns.h"
#include "support/buffer.h"

namespace weald::abc {
namespace {

constexpr size_t kPanelRows = 512;
// Of the square of a column's range. Less variance than this is the rounding of its means.
constexpr double kLeastVariance = 1e-18;

}  // namespace

Moments::Moments(const Table& table, std::span<const uint32_t> classes, size_t class_count,
                 Job& job)
    : means(class_count, Vector(table.width())),
      scales(table.width()),
      correlations(table.width()) {
  find_means(table, classes, job);
  add_products(table, classes, job);
  Vector units(table.width());
  for (size_t i = 0; i < units.size(); ++i) {
    double* row = correlations.row(i);
    if (row[i] > kLeastVariance * static_cast<double>(table.rows)) units[i] = 1 / std::sqrt(row[i]);
    for (size_t j = 0; j <= i; ++j) row[j] *= units[i] * units[j];
    scales[i] *= units[i] * std::sqrt(static_cast<double>(table.rows - class_count));
    if (!std::isfinite(scales[i])) scales[i] = 0;
    for (size_t k = 0; k < class_count && scales[i] == 0; ++k) means[k][i] = 0;
  }
}

// Also sets each scale to one over the column's range, so that no product can overflow.
void Moments::find_means(const Table& table, std::span<const uint32_t> classes, Job& job) {
  Vector shares(means.size());
  for (const uint32_t own : classes) ++shares[own];
  for (double& share : shares) share = 1 / share;
  struct Tally {
    double origin = 0;
    double least = 0;
    double greatest = 0;
    Vector offsets;  // of each class's mean from the origin
  };
  std::vector<Tally> tallies(table.width());
  for_each_stretch(table, job, [&](size_t column, size_t first, std::span<const double> values) {
    Tally& tally = tallies[column];
    if (first == 0) tally = {values[0], values[0], values[0], Vector(means.size())};
    for (size_t i = 0; i < values.size(); ++i)
      tally.offsets[classes[first + i]] += (values[i] - tally.origin) * shares[classes[first + i]];
    tally.least = std::min(tally.least, std::ranges::min(values));
    tally.greatest = std::max(tally.greatest, std::ranges::max(values));
  });
  for (size_t column = 0; column < table.width(); ++column) {
    const Tally& tally = tallies[column];
    if (!std::isnormal(tally.greatest - tally.least)) continue;
    scales[column] = 1 / (tally.greatest - tally.least);
    for (size_t k = 0; k < means.size(); ++k) means[k][column] = tally.origin + tally.offsets[k];
  }
}

void Moments::add_products(const Table& table, std::span<const uint32_t> classes, Job& job) {
  Buffer<double> panel(correlations.stride * kPanelRows);
  for (size_t first = 0; first < table.rows; first += kPanelRows) {
    const size_t rows = std::min(kPanelRows, table.rows - first);
    job.parallel_for(correlations.strips, table.width() * rows / 8,
                     [&](size_t strip, size_t /*worker*/) {
                       double* out = &panel[strip * kStrip * rows];
                       const size_t start = strip * kStrip;
                       const size_t columns = std::min(kStrip, table.width() - start);
                       if (columns < kStrip) std::fill_n(out, kStrip * rows, 0);
                       for (size_t i = 0; i < columns; ++i)
                         read_values(table.columns[start + i], first, rows, out + i, kStrip);
                       for (size_t row = first; row < first + rows; ++row, out += kStrip) {
                         const double* own_means = &means[classes[row]][start];
                         for (size_t i = 0; i < columns; ++i)
                           out[i] = (out[i] - own_means[i]) * scales[start + i];
                       }
                     });
    add_all_products(panel.data(), correlations.strips, rows, 1, correlations.cells.data(),
                     correlations.stride, job);
  }
}

}  // namespace weald::abc
