#include "abc/abc_errors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weald::abc {
namespace {

Vector without_nan(Vector terms) {
  std::erase_if(terms, [](double term) { return std::isnan(term); });
  return terms;
}

double mean(const Vector& all) {
  const Vector terms = without_nan(all);
  if (terms.empty()) return kNan;
  return std::accumulate(terms.begin(), terms.end(), 0.0) / static_cast<double>(terms.size());
}

double median(const Vector& all) {
  Vector terms = without_nan(all);
  if (terms.empty()) return kNan;
  std::ranges::sort(terms);
  return (terms[(terms.size() - 1) / 2] + terms[terms.size() / 2]) / 2;
}

// No error is no error, even beside a true value of zero.
Vector relative(Vector terms, const Vector& values) {
  for (size_t row = 0; row < terms.size(); ++row)
    terms[row] = terms[row] == 0 ? 0 : terms[row] / std::abs(values[row]);
  return terms;
}

void add_point_errors(const std::string& prefix, const Vector& values, const Vector& estimates,
                      const std::vector<std::vector<Neighbour>>& weights, Errors& errors) {
  const auto add = [&](const char* measure, const Vector& terms) {
    errors.global.emplace_back(prefix + measure, mean(terms));
    Vector& local = errors.local.emplace_back(prefix + measure, Vector()).second;
    for (const auto& neighbours : weights) local.push_back(weighted_mean(terms, neighbours));
  };
  Vector terms(values.size());
  for (size_t row = 0; row < terms.size(); ++row)
    terms[row] = std::abs(values[row] - estimates[row]);
  add("nmae", relative(terms, values));
  for (double& term : terms) term *= term;
  add("mse", terms);
  add("nmse", relative(terms, values));
}

}  // namespace

double weighted_mean(const Vector& terms, std::span<const Neighbour> neighbours) {
  double sum = 0;
  double total = 0;
  for (const auto [row, weight] : neighbours) {
    if (std::isnan(terms[row])) continue;
    sum += weight * terms[row];
    total += weight;
  }
  return total > 0 ? sum / total : kNan;
}

Errors measure_errors(const Vector& values, const OutOfBagEstimates& estimates,
                      const std::vector<std::vector<Neighbour>>& weights) {
  const auto& [lower, medians, upper] = estimates.quantiles;
  Errors errors;
  add_point_errors("mean_", values, estimates.means, weights, errors);
  add_point_errors("median_", values, medians, weights, errors);
  Vector covered(values.size(), kNan);
  Vector widths(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    widths[row] = upper[row] - lower[row];
    if (!std::isnan(widths[row]))
      covered[row] = lower[row] <= values[row] && values[row] <= upper[row] ? 1 : 0;
  }
  const Vector relative_widths = relative(widths, values);
  errors.global.insert(errors.global.end(), {{"coverage", mean(covered)},
                                             {"mean_width", mean(widths)},
                                             {"mean_relative_width", mean(relative_widths)},
                                             {"median_width", median(widths)},
                                             {"median_relative_width", median(relative_widths)}});
  return errors;
}

}  // namespace weald::abc
