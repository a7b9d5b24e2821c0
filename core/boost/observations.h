// The responses and weights of the training rows, or of an evaluation set, as the losses see them.
#pragma once

#include <span>
#include <vector>

#include "frame/target.h"
#include "grow/row_weights.h"

namespace weald {

struct Observations {
  // Classes are matched by label to those of `outputs`.
  Observations(const Target& target, const Outputs& outputs, const LossWeights& loss,
               size_t host_first_row);

  const double* column(size_t output) const { return &values[output * rows]; }
  double weight(size_t row) const { return weights.empty() ? 1 : weights[row]; }

  // Multiplies the weights by Sampling::class_factors, which may be none.
  void weigh_classes(const Outputs& outputs, std::span<const double> factors);

  // The weighted mean of a value for each row. Whole weights act exactly as copies do.
  double mean(std::span<const double> by_row) const;

  size_t rows;
  size_t first_row;             // what the host calls it, for messages
  std::vector<double> values;   // outputs x rows: responses, or positions among an output's classes
  std::vector<double> weights;  // over 2^weight_exponent; none if all are 1
  int weight_exponent = 0;
  bool whole_weights = true;
  double total_weight;
  // What one row counts as. Whole weights are counts; others have no unit, so it is their median.
  double unit_weight = 1;
  bool even_weights = true;  // whether every row that has weight has that one
  // For each output, 0, or if squares of its responses could leave the range of doubles, the power
  // of two that they are measured in.
  std::vector<int> unit_exponents;

 private:
  void describe_weights();
};

// Turns a matrix of `rows` rows, stored by row, into one stored by column.
std::vector<double> transposed(std::vector<double> values, size_t rows);

// Quantiles of values that carry the weights of some rows.
class QuantileFinder {
 public:
  explicit QuantileFinder(const Observations& data) : data_(data) {}

  // Of response - score over `rows`, which have weight. With whole or even weights it interpolates
  // between neighbours, as R and NumPy do. Otherwise it is the first value to reach that share of
  // the weight.
  double of_residuals(size_t output, const double* scores, std::span<const uint32_t> rows,
                      double level);

 private:
  double weighted(double level);

  const Observations& data_;
  std::vector<double> values_;
  std::vector<std::pair<double, double>> pairs_;  // a value and its weight
};

}  // namespace weald
