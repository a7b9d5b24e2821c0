#include "abc/abc_axes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "abc/abc_moments.h"
#include "support/error.h"

namespace weald::abc {
namespace {

constexpr double kNegligible = 1e-12;
constexpr size_t kMostStatistics = 20'000;  // their correlations take 3.2 GB

void check_width(const Table& stats, const char* option) {
  if (stats.width() <= kMostStatistics) return;
  refuse(option, " takes at most ", kMostStatistics, " statistics, but stats has ", stats.width(),
         "; switch the axes off, or give fewer");
}

double squared_length(const Vector& vector) { return dot(vector.data(), vector); }

Vector scaled_by(Vector vector, const Vector& scales) {
  for (size_t i = 0; i < vector.size(); ++i) vector[i] *= scales[i];
  return vector;
}

// Decides, as each axis is found, whether it is one too many.
class Stopper {
 public:
  Stopper(double share, double most_explained, size_t varying)
      : share_(share), most_explained_(most_explained), varying_(varying) {}

  bool stops_at(double explained, const Vector& earlier) {
    if (earlier.empty()) return false;
    if (share_ > 0) return share_ < 1 && explained > share_ * most_explained_;
    // Past the elbow, the remaining axes could not add as much again even at the present rate.
    const double rest = static_cast<double>(varying_ - earlier.size());
    const bool is_flat = earlier.size() >= 2 && (explained + earlier.back()) / 2 >=
                                                    0.99 * rest * (explained - earlier.back());
    flat_steps_ = is_flat ? flat_steps_ + 1 : 0;
    return flat_steps_ >= std::max<size_t>(2, varying_ / 10);
  }

 private:
  double share_;
  double most_explained_;
  size_t varying_;
  size_t flat_steps_ = 0;
};

// Deflating the table is the same as keeping each axis uncorrelated with the earlier ones, which
// takes only the correlations (Dayal and MacGregor, 1997). `links` are those with the parameter.
LeastSquaresAxes fit_parameter(const Moments& moments, Vector links, double share,
                               double most_explained, const Job& job) {
  const size_t size = links.size();
  LeastSquaresAxes found;
  found.axes.centres.assign(moments.means[0].data(), moments.means[0].data() + size);
  double total = 0;
  for (const double link : links) total += std::abs(link);
  for (const double link : links) found.first_weights.push_back(total > 0 ? link / total : 0);
  const size_t varying = size - std::count(moments.scales.data(), moments.scales.data() + size, 0);
  Stopper stopper(share, most_explained, varying);
  std::vector<Vector> directions;
  std::vector<Vector> loadings;
  for (double explained = 0; directions.size() < varying;) {
    job.throw_if_cancelled();
    const double length = std::sqrt(squared_length(links));
    if (length <= kNegligible * total) break;
    Vector direction(size);
    add_multiple(direction, 1 / length, links.data());
    for (size_t i = 0; i < directions.size(); ++i)
      add_multiple(direction, -dot(loadings[i].data(), direction), directions[i].data());
    Vector loading = moments.correlations.times(direction);
    const double variance = dot(loading.data(), direction);
    if (variance <= kNegligible) break;
    const double link = dot(links.data(), direction);
    explained += link * link / variance;
    if (stopper.stops_at(explained, found.explained)) break;
    for (double& entry : loading) entry /= variance;
    add_multiple(links, -link, loading.data());
    found.explained.push_back(explained);
    found.axes.weights.push_back(scaled_by(direction, moments.scales));
    directions.push_back(std::move(direction));
    loadings.push_back(std::move(loading));
  }
  return found;
}

// For each axis, a value for each row.
std::vector<Vector> project(const Table& table, const Axes& axes, Job& job) {
  constexpr size_t kRows = 256;
  std::vector<Vector> scores(axes.weights.size(), Vector(table.rows));
  const size_t steps = table.rows * axes.centres.size() * scores.size() / 8;
  job.parallel_for((table.rows + kRows - 1) / kRows, steps, [&](size_t task, size_t /*worker*/) {
    const size_t rows = std::min(kRows, table.rows - (task * kRows));
    std::array<double, kRows> values{};
    for (size_t column = 0; column < axes.centres.size() && !scores.empty(); ++column) {
      read_values(table.columns[column], task * kRows, rows, values.data(), 1);
      for (double& value : values) value -= axes.centres[column];
      for (size_t axis = 0; axis < scores.size(); ++axis)
        add_multiple({&scores[axis][task * kRows], rows}, axes.weights[axis][column],
                     values.data());
    }
  });
  return scores;
}

Vector by_row(const std::vector<Vector>& columns) {
  Vector cells;
  for (size_t row = 0; !columns.empty() && row < columns[0].size(); ++row) {
    for (const Vector& column : columns) cells.push_back(column[row]);
  }
  return cells;
}

}  // namespace

// The principal directions of the class means, once the spread within classes is made a sphere.
Axes discriminant_axes(const Table& stats, std::span<const uint32_t> classes, Job& job) {
  check_width(stats, "lda");
  std::map<uint32_t, uint32_t> numbers;
  for (const uint32_t own : classes) numbers.try_emplace(own);
  uint32_t count = 0;
  for (auto& [own, number] : numbers) number = count++;
  std::vector<uint32_t> renumbered(classes.size());
  std::ranges::transform(classes, renumbered.begin(), [&](uint32_t own) { return numbers[own]; });

  Moments moments(stats, renumbered, count, job);
  const Cholesky factor(std::move(moments.correlations), job);
  Axes axes{.centres = Vector(stats.width()), .weights = {}};
  for (const Vector& mean : moments.means) add_multiple(axes.centres, 1.0 / count, mean.data());
  for (Vector& mean : moments.means) {
    job.throw_if_cancelled();
    add_multiple(mean, -1, axes.centres.data());
    mean = factor.solve(scaled_by(mean, moments.scales));
  }
  std::vector<Vector> overlaps(count);
  for (size_t k = 0; k < count; ++k) {
    job.throw_if_cancelled();
    for (const Vector& mean : moments.means)
      overlaps[k].push_back(dot(mean.data(), moments.means[k]));
  }
  const std::vector<Eigenpair> pairs = eigenpairs(std::move(overlaps), job);
  for (const auto& [value, mixture] : std::span(pairs).first(count - 1)) {
    job.throw_if_cancelled();
    if (!(value > kNegligible * pairs[0].value)) break;
    Vector direction(stats.width());
    for (size_t k = 0; k < count; ++k)
      add_multiple(direction, mixture[k] / std::sqrt(value), moments.means[k].data());
    axes.weights.push_back(scaled_by(factor.solve_transposed(direction), moments.scales));
  }
  return axes;
}

std::vector<LeastSquaresAxes> least_squares_axes(const Table& stats, const Table& parameters,
                                                 double share, Job& job) {
  check_width(stats, "pls");
  Table both = stats;
  both.columns.insert(both.columns.end(), parameters.columns.begin(), parameters.columns.end());
  const Moments moments(both, std::vector<uint32_t>(stats.rows), 1, job);
  const Cholesky factor(moments.correlations, job);
  std::vector<LeastSquaresAxes> found;
  for (size_t column = stats.width(); column < both.width(); ++column) {
    const double* row = moments.correlations.row(column);
    const Vector links(row, row + stats.width());
    found.push_back(fit_parameter(moments, links, share, squared_length(factor.solve(links)), job));
  }
  return found;
}

Scores add_axes(Columns& columns, const Axes& axes, const std::string& prefix, Job& job) {
  std::vector<Vector> simulated = project(columns.simulated(), axes, job);
  std::vector<Vector> observed = project(columns.observed(), axes, job);
  Scores scores{.positions = {}, .simulated = by_row(simulated), .observed = by_row(observed)};
  for (size_t axis = 0; axis < simulated.size(); ++axis) {
    scores.positions.push_back(columns.add(prefix + std::to_string(axis + 1),
                                           std::move(simulated[axis]), std::move(observed[axis])));
  }
  return scores;
}

}  // namespace weald::abc
