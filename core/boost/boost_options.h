// The settings that govern the rounds and their trees.
#pragma once

#include <optional>
#include <vector>

#include "boost/objective.h"
#include "frame/schema.h"

namespace weald {

struct BoostOptions {
  // Takes its settings from `reader`, and checks them against the data.
  BoostOptions(SettingsReader& reader, const Schema& schema, const Objective& objective,
               const Observations& data);

  size_t rounds;
  size_t trees_per_round;
  double learning_rate;
  size_t max_depth;
  size_t max_bins;
  double row_share;
  double column_share;
  std::optional<double> ridge;  // by default, Start chooses
  double ridge_per_weight;
  double least_child_weight;  // over 2^Observations::weight_exponent
  double least_gain;
  double category_smoothing;
  bool oblivious;
  bool on_device;
  std::vector<int8_t> directions;  // for each predictor, or none
};

}  // namespace weald
