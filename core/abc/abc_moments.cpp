#include "abc/abc_moments.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "abc/abc_columns.h"
#include "support/buffer.h"

namespace weald::abc {
namespace {

constexpr size_t kPanelRows = 512;
// Of the square of a column's range. Less variance than this is the rounding of its means.
constexpr double kLeastVariance = 1e-18;

// Of a column's variance. What taking a fold away leaves below this share is mostly rounding.
constexpr double kLeastShareLeft = 1e-6;

// Of the classes that have rows.
Vector mean_of_means(const std::vector<Vector>& means, const Vector& sizes) {
  const auto present = static_cast<double>(std::ssize(sizes) - std::ranges::count(sizes, 0));
  Vector centres(means[0].size());
  for (size_t k = 0; k < means.size(); ++k) {
    if (sizes[k] > 0) add_multiple(centres, 1 / present, means[k].data());
  }
  return centres;
}

}  // namespace

FoldedMoments::FoldedMoments(const Table& table, std::span<const uint32_t> classes,
                             size_t class_count, const Folds& folds, Job& job)
    : table_(table),
      classes_(classes),
      folds_(folds),
      sizes_(class_count),
      means_(class_count, Vector(table.width())),
      units_(table.width()),
      products_(table.width()) {
  for (const uint32_t own : classes) ++sizes_[own];
  find_means(job);
  // The folds' sums are kept if they take less memory than the presort will, and otherwise redone.
  const bool keeps = table.rows >= kFolds * (table.width() + (2 * class_count));
  for (size_t fold = 0; fold < kFolds; ++fold) {
    Sums own = add_up(folds[fold], job);
    add_multiple(products_.cells, 1, own.products.cells.data());
    if (keeps) kept_[fold] = std::move(own);
  }
}

Vector FoldedMoments::centres() const { return mean_of_means(means_, sizes_); }

Moments FoldedMoments::of_all_rows() const { return standardise(products_, means_, sizes_); }

Moments FoldedMoments::without(size_t fold, Job& job) {
  std::optional<Sums> kept = std::exchange(kept_[fold], std::nullopt);
  auto [products, by_class] = kept ? std::move(*kept) : add_up(folds_[fold], job);
  std::ranges::transform(products_.cells, products.cells, products.cells.begin(), std::minus());
  Vector sizes = sizes_;
  for (const uint32_t row : folds_[fold]) --sizes[classes_[row]];
  // A class's deviations add up to zero, so the other folds' add up to minus this one's. That moves
  // the class's mean, and the products must move with it.
  std::vector<Vector> means = means_;
  for (size_t k = 0; k < sizes.size(); ++k) {
    for (size_t column = 0; column < table_.width() && sizes[k] > 0; ++column) {
      double& sum = by_class[(((column / kStrip * sizes.size()) + k) * kStrip) + (column % kStrip)];
      if (units_[column] > 0) means[k][column] -= sum / sizes[k] / units_[column];
      sum /= std::sqrt(sizes[k]);
    }
  }
  add_all_products(by_class.data(), sizes.size(), -1, products, 0, job);
  return standardise(std::move(products), std::move(means), sizes);
}

Moments FoldedMoments::standardise(Triangle products, std::vector<Vector> means,
                                   const Vector& sizes) const {
  const Vector centres = mean_of_means(means, sizes);
  double freedom = 0;
  for (size_t k = 0; k < sizes.size(); ++k) {
    add_multiple(means[k], -1, sizes[k] > 0 ? centres.data() : means[k].data());
    freedom += std::max(0.0, sizes[k] - 1);
  }
  Vector scales(table_.width());
  Vector factors(table_.width());
  for (size_t i = 0; i < scales.size(); ++i) {
    double* row = products.row(i);
    const double least = std::max(kLeastVariance * static_cast<double>(table_.rows),
                                  kLeastShareLeft * products_.row(i)[i]);
    if (row[i] > least) factors[i] = 1 / std::sqrt(row[i]);
    for (size_t j = 0; j <= i; ++j) row[j] *= factors[i] * factors[j];
    scales[i] = units_[i] * factors[i] * std::sqrt(freedom);
    if (!std::isfinite(scales[i])) scales[i] = 0;
  }
  return {.offsets = std::move(means),
          .scales = std::move(scales),
          .correlations = std::move(products)};
}

void FoldedMoments::find_means(Job& job) {
  Vector shares = sizes_;
  for (double& share : shares) share = 1 / share;
  struct Tally {
    double origin = 0;
    double least = 0;
    double greatest = 0;
    Vector offsets;  // of each class's mean from the origin
  };
  std::vector<Tally> tallies(table_.width());
  for_each_stretch(table_, job, [&](size_t column, size_t first, std::span<const double> values) {
    Tally& tally = tallies[column];
    if (first == 0) tally = {values[0], values[0], values[0], Vector(means_.size())};
    for (size_t i = 0; i < values.size(); ++i)
      tally.offsets[classes_[first + i]] +=
          (values[i] - tally.origin) * shares[classes_[first + i]];
    tally.least = std::min(tally.least, std::ranges::min(values));
    tally.greatest = std::max(tally.greatest, std::ranges::max(values));
  });
  for (size_t column = 0; column < table_.width(); ++column) {
    const Tally& tally = tallies[column];
    if (!std::isnormal(tally.greatest - tally.least)) continue;
    units_[column] = 1 / (tally.greatest - tally.least);
    for (size_t k = 0; k < means_.size(); ++k) means_[k][column] = tally.origin + tally.offsets[k];
  }
}

FoldedMoments::Sums FoldedMoments::add_up(std::span<const uint32_t> rows, Job& job) const {
  Sums sums{.products = Triangle(table_.width()),
            .by_class = Vector(products_.padded_size * sizes_.size())};
  Buffer<double> panel(products_.padded_size * kPanelRows);
  for (size_t first = 0; first < rows.size(); first += kPanelRows) {
    const auto some = rows.subspan(first, std::min(kPanelRows, rows.size() - first));
    const auto fill = [&](size_t strip, size_t /*worker*/) {
      double* out = &panel[strip * kStrip * some.size()];
      const size_t start = strip * kStrip;
      const size_t columns = std::min(kStrip, table_.width() - start);
      if (columns < kStrip) std::fill_n(out, kStrip * some.size(), 0);
      for (size_t i = 0; i < columns; ++i)
        read_rows(table_.columns[start + i], some, out + i, kStrip);
      for (const uint32_t row : some) {
        const double* means = &means_[classes_[row]][start];
        for (size_t i = 0; i < columns; ++i) out[i] = (out[i] - means[i]) * units_[start + i];
        add_multiple({&sums.by_class[((strip * sizes_.size()) + classes_[row]) * kStrip], kStrip},
                     1, out);
        out += kStrip;
      }
    };
    job.parallel_for(products_.strips, table_.width() * some.size() / 8, fill);
    add_all_products(panel.data(), some.size(), 1, sums.products, 0, job);
  }
  return sums;
}

}  // namespace weald::abc
