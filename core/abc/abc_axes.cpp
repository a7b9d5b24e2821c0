#include "abc/abc_axes.h"

#include <algorithm>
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
    if (earlier.size() == varying_) return true;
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

// A parameter's correlations with the leading `count` columns.
Vector links_of(const Moments& moments, size_t parameter, size_t count) {
  const double* row = moments.correlations.row(parameter);
  return {row, row + count};
}

double absolute_sum(const Vector& vector) {
  double sum = 0;
  for (const double entry : vector) sum += std::abs(entry);
  return sum;
}

// Deflating the table is the same as keeping each axis uncorrelated with the earlier ones, which
// takes only the correlations (Dayal and MacGregor, 1997). Returns each axis's weights, for as long
// as wants(share explained with it) holds.
template <class Wants>
std::vector<Vector> fit_parameter(const Moments& moments, Vector links, const Job& job,
                                  const Wants& wants) {
  const size_t size = links.size();
  const double total = absolute_sum(links);
  std::vector<Vector> directions;
  std::vector<Vector> loadings;
  for (double explained = 0; directions.size() < size;) {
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
    if (!wants(explained)) break;
    for (double& entry : loading) entry /= variance;
    add_multiple(links, -link, loading.data());
    directions.push_back(std::move(direction));
    loadings.push_back(std::move(loading));
  }
  for (Vector& direction : directions) direction = scaled_by(direction, moments.scales);
  return directions;
}

// All but the axes themselves. The parameters are the columns after the `statistics`.
std::vector<LeastSquaresAxes> describe_parameters(const Moments& moments, size_t statistics,
                                                  double share, Job& job) {
  const Cholesky factor(moments.correlations, job);
  const size_t varying =
      statistics - std::count(moments.scales.data(), moments.scales.data() + statistics, 0);
  std::vector<LeastSquaresAxes> found;
  for (size_t column = statistics; column < moments.scales.size(); ++column) {
    LeastSquaresAxes& own = found.emplace_back();
    const Vector links = links_of(moments, column, statistics);
    const double total = absolute_sum(links);
    for (const double link : links) own.first_weights.push_back(total > 0 ? link / total : 0);
    Stopper stopper(share, squared_length(factor.solve(links)), varying);
    fit_parameter(moments, links, job, [&](double explained) {
      if (stopper.stops_at(explained, own.explained)) return false;
      own.explained.push_back(explained);
      return true;
    });
  }
  return found;
}

// The principal directions of the classes' offsets, each as a mixture of those offsets.
std::vector<Vector> principal_mixtures(const std::vector<Vector>& offsets, const Job& job) {
  std::vector<Vector> overlaps(offsets.size());
  for (size_t k = 0; k < offsets.size(); ++k) {
    job.throw_if_cancelled();
    for (const Vector& offset : offsets) overlaps[k].push_back(dot(offset.data(), offsets[k]));
  }
  const std::vector<Eigenpair> pairs = eigenpairs(std::move(overlaps), job);
  std::vector<Vector> mixtures;
  for (const auto& [value, mixture] : std::span(pairs).first(pairs.size() - 1)) {
    if (value > kNegligible * pairs[0].value) mixtures.push_back(mixture);
  }
  return mixtures;
}

// For each axis, a value for each row.
std::vector<Vector> project(const Table& table, const Folds& folds, const Axes& axes, Job& job) {
  constexpr size_t kRows = 256;
  std::vector<Vector> scores(axes.count(), Vector(table.rows));
  std::vector<std::pair<size_t, std::span<const uint32_t>>> tasks;  // a fold, and some of its rows
  for (size_t first = 0; first < table.rows && !scores.empty(); first += kRows) {
    for (size_t fold = 0; fold < kFolds; ++fold) {
      const std::span rows = folds[fold];
      if (first < rows.size())
        tasks.emplace_back(fold, rows.subspan(first, std::min(kRows, rows.size() - first)));
    }
  }
  const size_t steps = table.rows * axes.centres.size() * scores.size() / 8;
  job.parallel_for(tasks.size(), steps, [&](size_t task, size_t /*worker*/) {
    const auto [fold, rows] = tasks[task];
    Vector values(rows.size());
    std::vector<Vector> sums(scores.size(), values);
    for (size_t column = 0; column < axes.centres.size(); ++column) {
      read_rows(table.columns[column], rows, values.data(), 1);
      for (double& value : values) value -= axes.centres[column];
      for (size_t axis = 0; axis < sums.size(); ++axis)
        add_multiple(sums[axis], axes.weights[fold][axis][column], values.data());
    }
    for (size_t axis = 0; axis < sums.size(); ++axis) {
      for (size_t i = 0; i < rows.size(); ++i) scores[axis][rows[i]] = sums[axis][i];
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
Axes discriminant_axes(const Table& stats, std::span<const uint32_t> classes, const Folds& folds,
                       Job& job) {
  check_width(stats, "lda");
  std::map<uint32_t, uint32_t> numbers;
  for (const uint32_t own : classes) numbers.try_emplace(own);
  uint32_t count = 0;
  for (auto& [own, number] : numbers) number = count++;
  std::vector<uint32_t> renumbered(classes.size());
  std::ranges::transform(classes, renumbered.begin(), [&](uint32_t own) { return numbers[own]; });

  FoldedMoments folded(stats, renumbered, count, folds, job);
  Axes axes{.centres = folded.centres(), .weights = {}};
  // The first fit's mixtures serve all, or the axes could turn and flip from fold to fold.
  std::vector<Vector> mixtures;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    auto [offsets, scales, correlations] = folded.without(fold, job);
    const Cholesky factor(std::move(correlations), job);
    for (Vector& offset : offsets) {
      job.throw_if_cancelled();
      offset = factor.solve(scaled_by(offset, scales));
    }
    if (fold == 0) mixtures = principal_mixtures(offsets, job);
    for (const Vector& mixture : mixtures) {
      job.throw_if_cancelled();
      Vector direction(stats.width());
      for (size_t k = 0; k < count; ++k) add_multiple(direction, mixture[k], offsets[k].data());
      const double length = std::sqrt(squared_length(direction));
      if (!(length > kNegligible)) break;
      for (double& entry : direction) entry /= length;
      axes.weights[fold].push_back(scaled_by(factor.solve_transposed(direction), scales));
    }
  }
  return axes;
}

std::vector<LeastSquaresAxes> least_squares_axes(const Table& stats, const Table& parameters,
                                                 double share, const Folds& folds, Job& job) {
  check_width(stats, "pls");
  Table both = stats;
  both.columns.insert(both.columns.end(), parameters.columns.begin(), parameters.columns.end());
  const std::vector<uint32_t> one_class(stats.rows);
  FoldedMoments folded(both, one_class, 1, folds, job);
  std::vector<LeastSquaresAxes> found =
      describe_parameters(folded.of_all_rows(), stats.width(), share, job);
  for (size_t fold = 0; fold < kFolds; ++fold) {
    const Moments moments = folded.without(fold, job);
    job.parallel_for(
        found.size(), found.size() * stats.width() * stats.width(),
        [&](size_t i, size_t /*worker*/) {
          size_t count = 0;
          found[i].axes.weights[fold] = fit_parameter(
              moments, links_of(moments, stats.width() + i, stats.width()), job,
              [&](double /*explained*/) { return count++ < found[i].explained.size(); });
        });
  }
  for (LeastSquaresAxes& own : found) {
    own.axes.centres = folded.centres();
    own.axes.centres.resize(stats.width());
    own.explained.resize(own.axes.count());
  }
  return found;
}

Scores add_axes(Columns& columns, const Axes& axes, const Folds& folds, const std::string& prefix,
                Job& job) {
  const Folds observed_folds = split_into_folds(columns.observed(), axes.centres.size(), job);
  std::vector<Vector> simulated = project(columns.simulated(), folds, axes, job);
  std::vector<Vector> observed = project(columns.observed(), observed_folds, axes, job);
  Scores scores{.positions = {}, .simulated = by_row(simulated), .observed = by_row(observed)};
  for (size_t axis = 0; axis < simulated.size(); ++axis) {
    scores.positions.push_back(columns.add(prefix + std::to_string(axis + 1),
                                           std::move(simulated[axis]), std::move(observed[axis])));
  }
  return scores;
}

}  // namespace weald::abc
