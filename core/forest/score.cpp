#include "forest/score.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/predict.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

double accuracy(const Target& target, std::span<const double> predictions,
                const std::vector<size_t>& rows) {
  const Outputs& outputs = target.outputs;
  const std::vector<int64_t> chosen = likeliest_classes(outputs, predictions);
  const auto right = std::ranges::count_if(rows, [&](size_t row) {
    for (size_t output = 0, first = 0; output < outputs.count;
         first += outputs.classes[output++].size()) {
      if (first + chosen[(row * outputs.count) + output] != target.classes(output)[row])
        return false;
    }
    return true;
  });
  return static_cast<double>(right) / static_cast<double>(rows.size());
}

// A constant response scores 1 if it is predicted exactly and 0 if not, as in scikit-learn.
double r_squared(const Target& target, size_t output, std::span<const double> predictions,
                 const std::vector<size_t>& rows) {
  const double* y = target.responses(output);
  double largest = 0;
  for (const size_t row : rows) largest = std::max(largest, std::abs(y[row]));
  WideSum sum(largest);
  for (const size_t row : rows) sum.add(y[row]);
  const Scale scale(-exponent_above(largest));  // so that squares neither overflow nor vanish
  const double mean = scale(sum.divided_by(std::ssize(rows)));
  double residual = 0;
  double spread = 0;
  for (const size_t row : rows) {
    const double error = scale(y[row]) - scale(predictions[(row * target.outputs.count) + output]);
    residual += error * error;
    spread += (scale(y[row]) - mean) * (scale(y[row]) - mean);
  }
  return spread > 0 ? 1 - (residual / spread) : static_cast<double>(residual == 0);
}

}  // namespace

double score(const Target& target, std::span<const double> predictions) {
  const size_t width = target.outputs.width();
  std::vector<size_t> rows;
  for (size_t row = 0; row < target.rows; ++row) {
    if (target.has(row) && !std::isnan(predictions[row * width])) rows.push_back(row);
  }
  if (rows.empty()) return std::numeric_limits<double>::quiet_NaN();
  if (target.outputs.classifies()) return accuracy(target, predictions, rows);
  double sum = 0;
  for (size_t output = 0; output < width; ++output)
    sum += r_squared(target, output, predictions, rows);
  return sum / static_cast<double>(width);
}

}  // namespace weald
