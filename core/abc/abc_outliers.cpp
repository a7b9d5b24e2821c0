#include "abc/abc_outliers.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "abc/abc_matrix.h"
#include "support/random.h"

namespace weald::abc {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr size_t kFewestSimulations = 20;
constexpr size_t kRowsPerFalseAlarm = 500;  // at most, and before the margin
constexpr double kStepMargin = 1;
constexpr double kLeastStep = 2;
constexpr size_t kTailRows = 22;
// About that of 1,000 normal values. It keeps a margin around bounded statistics and counts.
constexpr double kLeastTailIndex = 0.15;
constexpr double kFloatRounding = 1e-6;  // a table of floats may meet observations in doubles
constexpr size_t kSampleRows = 2048;
// Even without a margin, a further simulation is more remote than all of these once in 257 times.
constexpr size_t kProbeRows = 256;
constexpr float kDistanceMargin = 1.25;
constexpr float kLeastDistance =
    0.15F;  // of a range: 0.7 standard deviations of a normal statistic

constexpr size_t kNamedRows = 5;
constexpr size_t kNamedStatistics = 10;

using Statistics = std::vector<size_t>;

// One statistic in a random sample of the simulations.
struct Sampled {
  Sampled() = default;
  explicit Sampled(const Vector& given) {
    Vector order = given;
    const auto at_rank = [&](size_t rank) {
      std::ranges::nth_element(order, order.begin() + static_cast<ptrdiff_t>(rank));
      return order[rank];
    };
    median = at_rank(given.size() / 2);
    low = at_rank(given.size() / 100);
    high = at_rank(given.size() - 1 - (given.size() / 100));
    values.resize(given.size());
    std::ranges::transform(given, values.begin(), [&](double value) { return scale(value); });
  }

  // To the central 98%, and clipped there, so that no long tail decides the distances.
  float scale(double value) const {
    if (!std::isnormal(high - low)) return 0;
    return static_cast<float>((std::clamp(value, low, high) - low) / (high - low));
  }

  double median = 0;
  double low = 0;
  double high = 0;
  std::vector<float> values;  // scaled
};

std::vector<Sampled> sample_simulations(const Table& table, Job& job) {
  std::vector<uint32_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  RandomKey().shuffle(rows);
  rows.resize(std::min(rows.size(), kSampleRows));
  std::vector<Sampled> sample(table.width());
  job.parallel_for(sample.size(), sample.size() * rows.size(),
                   [&](size_t column, size_t /*worker*/) {
                     Vector values(rows.size());
                     read_rows(table.columns[column], rows, values.data(), 1);
                     sample[column] = Sampled(values);
                   });
  return sample;
}

// Two for each statistic: its greatest values and minus its least, from the outside in.
std::vector<Vector> find_tails(const Table& table, size_t size, Job& job) {
  std::vector<Vector> tails(2 * table.width(), Vector(size, -kInfinite));
  const auto offer = [](Vector& tail, double value) {
    if (value <= tail.back()) return;
    tail.pop_back();
    tail.insert(std::ranges::upper_bound(tail, value, std::greater()), value);
  };
  for_each_stretch(table, job,
                   [&](size_t column, size_t /*first*/, std::span<const double> values) {
                     for (const double value : values) {
                       offer(tails[2 * column], value);
                       offer(tails[(2 * column) + 1], -value);
                     }
                   });
  return tails;
}

// Hill's (1975) estimate: the mean step between the logarithms of the outermost distances from the
// median. A tail of too few values is taken to be as long as Cauchy's.
double tail_index(std::span<const double> tail, double median) {
  if (tail.back() <= median) return 1;
  double sum = 0;
  for (const double value : tail) sum += std::log((value - median) / (tail.back() - median));
  return std::max(kLeastTailIndex, sum / static_cast<double>(tail.size() - 1));
}

// For each tail, as find_tails orders and signs them: the greatest plausible value.
//
// In units of its index, the step from a tail's end to a further value has about one distribution
// for all statistics. The simulations at the ends show how long such steps get, and so the limits
// allow for the number of statistics.
Vector find_limits(const Table& table, const std::vector<Sampled>& sample, Job& job) {
  const std::vector<Vector> tails = find_tails(table, std::min(kTailRows, table.rows / 4), job);
  const auto median_of = [&](size_t i) { return (i % 2 == 0 ? 1 : -1) * sample[i / 2].median; };
  const size_t allowed = table.rows / kRowsPerFalseAlarm;
  Vector steps(allowed + 1);
  size_t lone = 0;  // tails where just one simulation passes the median
  for (size_t i = 0; i < tails.size(); ++i) {
    const double last = tails[i][0] - median_of(i);
    const double next = tails[i][1] - median_of(i);
    lone += static_cast<size_t>(last > 0 && next <= 0);
    const double step =
        std::log(last / next) / tail_index(std::span(tails[i]).subspan(1), median_of(i));
    if (std::isfinite(step)) steps.push_back(step);
  }
  std::ranges::sort(steps, std::greater());
  const double longest = std::max(kLeastStep, steps[allowed] + kStepMargin);
  Vector limits(tails.size(), kInfinite);
  for (size_t i = 0; i < tails.size(); ++i) {
    const double median = median_of(i);
    const double last = tails[i][0] - median;
    if (last > 0) limits[i] = median + (last * std::exp(longest * tail_index(tails[i], median)));
    // A further simulation is the first to pass some median about as often as one was alone in it.
    if (last == 0 && lone <= allowed) limits[i] = median;
    limits[i] += kFloatRounding * std::abs(median);
  }
  return limits;
}

struct Nearest {
  size_t place = 0;  // in the sample
  float distance = 0;
};

// For each of `count` points, whose scaled statistics are value(point, column). If they
// `are_sampled`, each skips its own place.
template <class Value>
std::vector<Nearest> find_nearest(const std::vector<Sampled>& sample, size_t count,
                                  bool are_sampled, Job& job, const Value& value) {
  constexpr size_t kPoints = 8;  // that share one pass over the sample
  const size_t size = sample[0].values.size();
  std::vector<Nearest> found(count);
  const size_t tasks = (count + kPoints - 1) / kPoints;
  job.parallel_for(tasks, count * size * sample.size() / 16, [&](size_t task, size_t /*worker*/) {
    const size_t first = task * kPoints;
    std::vector squares(std::min(kPoints, count - first), std::vector<float>(size));
    for (size_t column = 0; column < sample.size(); ++column) {
      const float* others = sample[column].values.data();
      for (size_t i = 0; i < squares.size(); ++i) {
        const float own = value(first + i, column);
        float* sums = squares[i].data();
        for (size_t j = 0; j < size; ++j) sums[j] += (others[j] - own) * (others[j] - own);
      }
    }
    for (size_t i = 0; i < squares.size(); ++i) {
      if (are_sampled) squares[i][first + i] = std::numeric_limits<float>::infinity();
      const auto least = std::ranges::min_element(squares[i]);
      found[first + i] = {.place = static_cast<size_t>(least - squares[i].begin()),
                          .distance = std::sqrt(*least)};
    }
  });
  return found;
}

// For each observation, the statistics in which it is far; none if it is not.
std::vector<Statistics> find_outliers(const Columns& columns, Job& job) {
  const Table& observed = columns.observed();
  const auto value = [&](size_t row, size_t column) {
    double found = 0;
    read_values(observed.columns[column], row, 1, &found, 1);
    return found;
  };
  const std::vector<Sampled> sample = sample_simulations(columns.simulated(), job);
  const auto scaled = [&](size_t row, size_t column) {
    return sample[column].scale(value(row, column));
  };
  const Vector limits = find_limits(columns.simulated(), sample, job);
  const std::vector<Nearest> nearest = find_nearest(sample, observed.rows, false, job, scaled);
  const std::vector<Nearest> probes =
      find_nearest(sample, std::min(kProbeRows, sample[0].values.size()), true, job,
                   [&](size_t place, size_t column) { return sample[column].values[place]; });
  const float farthest = std::max(
      kLeastDistance, kDistanceMargin * std::ranges::max(probes, {}, &Nearest::distance).distance);

  std::vector<Statistics> found(observed.rows);
  std::vector<float> gaps(sample.size());
  for (size_t row = 0; row < observed.rows; ++row) {
    job.throw_if_cancelled();
    for (size_t column = 0; column < sample.size(); ++column) {
      const double own = value(row, column);
      if (own > limits[2 * column] || -own > limits[(2 * column) + 1]) found[row].push_back(column);
    }
    if (!found[row].empty() || nearest[row].distance <= farthest) continue;
    for (size_t column = 0; column < sample.size(); ++column)
      gaps[column] = std::abs(scaled(row, column) - sample[column].values[nearest[row].place]);
    const float widest = std::ranges::max(gaps);
    for (size_t column = 0; column < sample.size(); ++column) {
      if (2 * gaps[column] >= widest) found[row].push_back(column);
    }
    std::ranges::sort(found[row], {},
                      [&](size_t column) { return std::pair(-gaps[column], column); });
  }
  return found;
}

std::string list_names(const Statistics& statistics, const Labels& names) {
  std::string text;
  for (size_t i = 0; i < std::min(statistics.size(), kNamedStatistics); ++i)
    text.append(i > 0 ? ", '" : "'").append(names[statistics[i]]).append("'");
  if (statistics.size() > kNamedStatistics)
    text.append(" and ")
        .append(std::to_string(statistics.size() - kNamedStatistics))
        .append(" more");
  return text;
}

}  // namespace

std::string describe_outliers(const Columns& columns, Job& job) {
  if (columns.simulated().rows < kFewestSimulations) return {};
  const std::vector<Statistics> found = find_outliers(columns, job);
  std::string text;
  size_t count = 0;
  for (size_t row = 0; row < found.size(); ++row) {
    if (found[row].empty() || ++count > kNamedRows) continue;
    text.append(count > 1 ? "; row " : "row ")
        .append(std::to_string(row + columns.observed().first_row));
    text.append(" in ").append(list_names(found[row], columns.names()));
  }
  if (count == 0) return {};
  if (count > kNamedRows)
    text.append("; and ").append(std::to_string(count - kNamedRows)).append(" more rows");
  return "observed is far from all simulations: " + text +
         ". The results for such a row cannot be trusted. Check that the models and priors can "
         "produce it, and that its statistics have the same units and order as theirs";
}

}  // namespace weald::abc
