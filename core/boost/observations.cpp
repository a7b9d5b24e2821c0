#include "boost/observations.h"

#include <algorithm>
#include <cmath>

#include "frame/schema.h"
#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

void append_positions(const Target& target, size_t output, const Labels& classes,
                      std::vector<double>& values) {
  Levels known;
  for (const std::string& label : classes) known.add(label);
  const Labels& given = target.outputs.classes[output];
  std::vector<std::optional<uint32_t>> positions(given.size());
  for (uint32_t i = 0; i < given.size(); ++i)
    positions[i] = i < classes.size() && classes[i] == given[i] ? i : known.find(given[i]);
  const size_t first = target.outputs.first_column(output);
  for (const uint32_t column : std::span(target.classes(output), target.rows)) {
    const std::optional<uint32_t> position = positions[column - first];
    if (!position)
      refuse("y has the class '", given[column - first], "', which the training rows lack");
    values.push_back(*position);
  }
}

int unit_exponent(const Observations& data, size_t output) {
  double largest = 0;
  for (size_t row = 0; row < data.rows; ++row) {
    if (data.weight(row) > 0) largest = std::max(largest, std::abs(data.column(output)[row]));
  }
  const int exponent = std::clamp(exponent_above(largest), -1000, 1000);
  return largest > 0 && std::abs(exponent) > 64 ? exponent : 0;
}

double between(double lower, double upper, double fraction) {
  return lower + (fraction * (upper - lower));
}

}  // namespace

Observations::Observations(const Target& target, const Outputs& outputs, const LossWeights& loss,
                           size_t host_first_row)
    : rows(target.rows),
      first_row(host_first_row),
      values(target.values),
      weights(loss.values),
      weight_exponent(loss.exponent),
      whole_weights(loss.values.empty()),
      total_weight(static_cast<double>(rows)) {
  if (target.outputs.count != outputs.count)
    refuse("y has ", target.outputs.count, " column(s), but the training y has ", outputs.count);
  if (target.outputs.classifies() != outputs.classifies())
    refuse("y must hold ", outputs.classifies() ? "classes" : "numbers",
           ", as the training y does");
  for (size_t output = 0; output < outputs.classes.size(); ++output)
    append_positions(target, output, outputs.classes[output], values);
  if (whole_weights) weights.assign(loss.copies.begin(), loss.copies.end());
  if (!weights.empty()) describe_weights();
  for (size_t output = 0; output < outputs.count; ++output)
    unit_exponents.push_back(unit_exponent(*this, output));
}

void Observations::describe_weights() {
  total_weight = 0;
  for (const double weight : weights) total_weight += weight;
  if (total_weight == 0) refuse("class_weight leaves every row with weight zero");
  std::vector<double> positive = weights;
  std::erase(positive, 0.0);
  if (!whole_weights) {
    const auto middle = positive.begin() + ((std::ssize(positive) - 1) / 2);
    std::ranges::nth_element(positive, middle);
    unit_weight = *middle;
  }
  even_weights = std::ranges::count(positive, unit_weight) == std::ssize(positive);
}

void Observations::weigh_classes(const Outputs& outputs, std::span<const double> factors) {
  if (factors.empty()) return;
  weights.resize(rows, 1);
  whole_weights = false;
  for (size_t output = 0; output < outputs.count; ++output) {
    const auto own = factors.subspan(outputs.first_column(output), outputs.classes[output].size());
    const int exponent = exponent_above(std::ranges::max(own));
    for (size_t row = 0; row < rows; ++row)
      weights[row] *= scaled(own[static_cast<size_t>(column(output)[row])], -exponent);
  }
  // mean() needs them below 1.
  const int exponent = exponent_above(std::ranges::max(weights));
  for (double& weight : weights) weight = scaled(weight, -exponent);
  describe_weights();
}

double Observations::mean(std::span<const double> by_row) const {
  double largest = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (weight(row) == 0) continue;
    if (!std::isfinite(by_row[row])) return by_row[row];
    largest = std::max(largest, std::abs(by_row[row]));
  }
  WideSum sum(largest);
  for (size_t row = 0; row < rows; ++row) {
    if (weight(row) == 0) continue;
    if (whole_weights) {
      sum.add(by_row[row], static_cast<uint32_t>(weight(row)));
    } else {
      sum.add(by_row[row] * weight(row));
    }
  }
  return whole_weights ? sum.divided_by(static_cast<int64_t>(total_weight))
                       : sum.total() / total_weight;
}

std::vector<double> transposed(std::vector<double> values, size_t rows) {
  const size_t columns = values.size() / rows;
  if (rows == 1 || columns == 1) return values;
  std::vector<double> turned(values.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column)
      turned[(column * rows) + row] = values[(row * columns) + column];
  }
  return turned;
}

double QuantileFinder::of_residuals(size_t output, const double* scores,
                                    std::span<const uint32_t> rows, double level) {
  const double* y = data_.column(output);
  if (!data_.even_weights) {
    pairs_.clear();
    for (const uint32_t row : rows) pairs_.emplace_back(y[row] - scores[row], data_.weights[row]);
    return weighted(level);
  }
  values_.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) values_[i] = y[rows[i]] - scores[rows[i]];
  const double position = level * static_cast<double>(rows.size() - 1);
  const auto lower = values_.begin() + static_cast<ptrdiff_t>(position);
  std::nth_element(values_.begin(), lower, values_.end());
  const double fraction = position - std::floor(position);
  return fraction == 0 ? *lower
                       : between(*lower, *std::min_element(lower + 1, values_.end()), fraction);
}

double QuantileFinder::weighted(double level) {
  std::ranges::sort(pairs_);
  double total = 0;
  for (const auto& [value, weight] : pairs_) total += weight;
  const auto reaching = [&](double wanted) {
    double sum = 0;
    for (const auto& [value, weight] : pairs_) {
      sum += weight;
      if (sum >= wanted) return value;
    }
    return pairs_.back().first;
  };
  if (!data_.whole_weights) return reaching(level * total);
  const double position = level * (total - 1);
  const double lower = std::floor(position);
  return between(reaching(lower + 1), reaching(lower + 2), position - lower);
}

}  // namespace weald
