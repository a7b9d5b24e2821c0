// How good some predictions are: a weighted mean over rows, averaged over outputs.
#pragma once

#include <span>
#include <string>

#include "boost/objective.h"

namespace weald {

// value x 2^exponent. Squared errors may lie beyond the range of doubles, and must still compare.
struct Reading {
  double value;
  int exponent = 0;  // the same in every round
};

class Metric {
 public:
  // The setting metric, or if that is empty, the one that goes with the loss.
  Metric(const SettingsReader::Entry& entry, const Objective& objective);

  const std::string& name() const { return name_; }
  bool rises_with_quality() const { return kind_ == Kind::kAuc || kind_ == Kind::kGini; }
  // Refuses responses that it is not defined for. If it ranks the rows, it returns for each output
  // the concordance of a perfect ranking.
  std::vector<double> prepare(const Observations& data) const;
  // `predictions` is rows x Model::prediction_width().
  Reading measure(const Observations& data, std::span<const double> ceilings,
                  std::span<const double> predictions) const;

 private:
  enum class Kind : uint8_t { kLoss, kRootMeanSquare, kError, kAuc, kGini };

  double of_row(double y, std::span<const double> predicted, double per_unit) const;

  const Objective& objective_;
  std::string name_;
  Kind kind_ = Kind::kLoss;
  Loss loss_ = Loss::kSquaredError;
};

}  // namespace weald
