#include "boost/boost_metric.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "support/error.h"
#include "support/exponential.h"
#include "support/fixed_point.h"
#include "support/key_sorter.h"

namespace weald {
namespace {

double safe_log(double x) { return logarithm(std::max(x, std::numeric_limits<double>::min())); }

double power(double x, double exponent) { return x > 0 ? exponential(exponent * safe_log(x)) : 0; }

// The first is the default.
std::vector<std::string> suitable_metrics(const Objective& objective) {
  using enum Loss;
  if (objective.link == Link::kSoftmax) return {"log_loss", "error"};
  if (objective.outputs.classifies()) return {"log_loss", "error", "auc", "gini"};
  if (objective.link == Link::kSorted) return {"quantile"};
  std::vector<std::string> names{"squared_error", "rmse", "absolute_error", "poisson", "gamma",
                                 "tweedie",       "gini"};
  const Loss loss = objective.loss;
  const std::string own =
      name_of(loss == kUser                                             ? kSquaredError
              : loss == kCredibilityVariance || loss == kCredibilityStd ? kAbsoluteError
                                                                        : loss);
  std::erase(names, own);
  names.insert(names.begin(), own);
  return names;
}

// The weighted sum, over pairs of rows that `values` tells apart, of the higher one's response less
// the lower one's.
double concordance(const Observations& data, const double* y, std::span<const double> values) {
  std::vector<int64_t> keys(data.rows);
  for (size_t row = 0; row < data.rows; ++row)
    keys[row] = KeySorter::key_of(std::isnan(values[row]) ? 0 : values[row] + 0.0);
  std::vector<uint32_t> order(data.rows);
  KeySorter().sort(keys, order.data());
  double sum = 0;
  double weight_below = 0;
  double response_below = 0;
  for (size_t i = 0; i < order.size();) {
    double weight = 0;
    double response = 0;
    for (const int64_t key = keys[order[i]]; i < order.size() && keys[order[i]] == key; ++i) {
      weight += data.weight(order[i]);
      response += data.weight(order[i]) * (y[order[i]] - y[0]);
    }
    sum += (response * weight_below) - (weight * response_below);
    weight_below += weight;
    response_below += response;
  }
  return sum;
}

}  // namespace

Metric::Metric(const SettingsReader::Entry& entry, const Objective& objective)
    : objective_(objective) {
  const std::vector<std::string> names = suitable_metrics(objective);
  name_ = names[entry.empty() ? 0 : entry.choice(names)];
  if (name_ == "rmse") kind_ = Kind::kRootMeanSquare;
  if (name_ == "error") kind_ = Kind::kError;
  if (name_ == "auc") kind_ = Kind::kAuc;
  if (name_ == "gini") kind_ = Kind::kGini;
  for (uint8_t loss = 0; loss < static_cast<uint8_t>(Loss::kUser); ++loss) {
    if (name_ == name_of(static_cast<Loss>(loss))) loss_ = static_cast<Loss>(loss);
  }
}

std::vector<double> Metric::prepare(const Observations& data) const {
  std::vector<double> ceilings;
  check_domain(loss_, "metric", objective_, data);
  for (size_t output = 0; rises_with_quality() && output < objective_.outputs.count; ++output) {
    ceilings.push_back(concordance(data, data.column(output), {data.column(output), data.rows}));
    if (!(ceilings.back() > 0))
      refuse("metric '", name_, "' ranks the rows, so it needs more than one value in y");
  }
  return ceilings;
}

double Metric::of_row(double y, std::span<const double> predicted, double per_unit) const {
  using enum Loss;
  if (objective_.outputs.classifies()) {
    const auto truth = static_cast<ptrdiff_t>(y);
    if (kind_ == Kind::kError)
      return std::ranges::max_element(predicted) - predicted.begin() == truth ? 0 : 1;
    return -safe_log(predicted[truth]);
  }
  const double mean = predicted[0];
  const double positive = std::max(mean, std::numeric_limits<double>::min());
  const double log_ratio = loss_ == kPoisson || loss_ == kGamma ? safe_log(y) - safe_log(mean) : 0;
  switch (loss_) {
    case kAbsoluteError:
      return std::abs(y - mean);
    case kLogLoss:
      return -(y * safe_log(mean)) - ((1 - y) * safe_log(1 - mean));
    case kPoisson:
      return 2 * ((y * log_ratio) + positive - y);
    case kGamma:
      return 2 * ((y / positive) - log_ratio - 1);
    case kTweedie: {
      const double p = objective_.tweedie_power;
      return 2 * ((power(y, 2 - p) / ((1 - p) * (2 - p))) - (y * power(positive, 1 - p) / (1 - p)) +
                  (power(positive, 2 - p) / (2 - p)));
    }
    case kQuantile: {
      double sum = 0;
      for (size_t i = 0; i < predicted.size(); ++i)
        sum += (y - predicted[i]) * (objective_.levels[i] - (y < predicted[i] ? 1 : 0));
      return sum / static_cast<double>(predicted.size());
    }
    case kGaussian: {
      const double z = (y - mean) / predicted[1];
      return safe_log(predicted[1]) + (((z * z) + logarithm(2 * std::numbers::pi)) / 2);
    }
    case kLogistic: {
      const double z = std::abs(y - mean) / predicted[1];
      return safe_log(predicted[1]) + z + (2 * softplus(-z));
    }
    default: {
      const double error = (y - mean) * per_unit;
      return error * error;
    }
  }
}

Reading Metric::measure(const Observations& data, std::span<const double> ceilings,
                        std::span<const double> predictions) const {
  const Outputs& outputs = objective_.outputs;
  const size_t width = predictions.size() / data.rows;
  const bool squares = loss_ == Loss::kSquaredError && !rises_with_quality();
  const int unit = squares ? std::ranges::max(data.unit_exponents) : 0;
  std::vector<double> by_row(data.rows);
  double sum = 0;
  for (size_t output = 0, first = 0; output < outputs.count; ++output) {
    const size_t columns =
        outputs.classifies() ? outputs.classes[output].size() : width / outputs.count;
    const double* y = data.column(output);
    for (size_t row = 0; row < data.rows; ++row) {
      const auto own = predictions.subspan((row * width) + first, columns);
      by_row[row] = rises_with_quality() ? own[outputs.classifies() ? 1 : 0]
                                         : of_row(y[row], own, power_of_two(-unit));
    }
    sum +=
        rises_with_quality() ? concordance(data, y, by_row) / ceilings[output] : data.mean(by_row);
    first += columns;
  }
  const double mean = sum / static_cast<double>(outputs.count);
  if (kind_ == Kind::kAuc) return {.value = (mean + 1) / 2};
  if (kind_ == Kind::kRootMeanSquare) return {.value = std::sqrt(mean), .exponent = unit};
  return {.value = mean, .exponent = 2 * unit};
}

}  // namespace weald
