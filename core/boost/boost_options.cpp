#include "boost/boost_options.h"

#include <algorithm>
#include <cmath>

#include "device/gpu_library.h"
#include "grow/options.h"
#include "model/model.h"
#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

double read_share(const SettingsReader::Entry& entry) {
  const double share = entry.real(1, 0, 1);
  if (share == 0) entry.refuse("above 0");
  return share;
}

// By default, larger leaves where the data can spare the rows. A scale needs more than a mean does.
double read_least_weight(const SettingsReader::Entry& entry, const Objective& objective,
                         const Observations& data) {
  if (!entry.empty()) return scaled(entry.real(0, 0), -data.weight_exponent);
  const double least = objective.link == Link::kLocationScale ? 8 : 1;
  // The margin is for the rounding of real weights.
  const double rows = data.total_weight / data.unit_weight * (1 + 1e-9);
  return std::clamp(std::floor(rows / 500), least, 20.0) * data.unit_weight;
}

}  // namespace

BoostOptions::BoostOptions(SettingsReader& reader, const Schema& schema, const Objective& objective,
                           const Observations& data)
    : rounds(reader.take("n_estimators").whole(100, 1, kMostTrees)),
      trees_per_round(reader.take("bagging_size").whole(1, 1, kMostTrees)),
      max_bins(reader.take("max_bins").whole(255, 2, INT32_MAX)),
      row_share(read_share(reader.take("subsample"))),
      column_share(read_share(reader.take("colsample"))),
      ridge_per_weight(reader.take("weight_regularization").real(0, 0, 1e100)),
      least_child_weight(read_least_weight(reader.take("min_child_weight"), objective, data)),
      least_gain(reader.take("min_gain").real(0, 0)),
      category_smoothing(reader.take("category_smoothing").real(50, 0, 1e12)),
      oblivious(reader.take("tree_type").choice({"binary", "oblivious"}) == 1),
      on_device(gpu::is_wanted(reader.take("device"))),
      // A constraint applies to each output on its own.
      directions(
          read_directions(reader.take("monotonic_cst"), schema, {.count = 1, .classes = {}})) {
  if (const auto given = reader.take("l2_regularization"); !given.empty()) ridge = given.real(0, 0);
  const SettingsReader::Entry rate = reader.take("learning_rate");
  learning_rate = rate.real(0.1, 0);
  if (learning_rate == 0) rate.refuse("above 0");
  const SettingsReader::Entry depth = reader.take("max_depth");
  max_depth = depth.given && depth.empty() ? SIZE_MAX : depth.whole(5, 1, INT64_MAX);
  if (rounds * trees_per_round > kMostTrees) {
    refuse("n_estimators times bagging_size is ", rounds * trees_per_round, " trees; the limit is ",
           kMostTrees);
  }
  if (!directions.empty() && objective.link == Link::kSoftmax)
    refuse("monotonic_cst needs two classes, since others have no one order");
}

}  // namespace weald
