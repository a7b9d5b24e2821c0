// The options of one tree: each with its default, range and error message.
#pragma once

#include <vector>

#include "split/splitter.h"
#include "support/settings.h"

namespace weald {

enum class Search : uint8_t { kAuto, kBucketed, kRestaged };

// How many candidates the setting max_features means.
size_t count_candidates(const Setting& max_features, size_t columns);

// lower <= threshold < upper, whatever the rounding.
double threshold_between(double lower, double upper, double quantile);

// The setting monotonic_cst: a direction for each predictor, or none if all are free.
std::vector<int8_t> read_directions(const SettingsReader::Entry& entry, const Schema& schema,
                                    const Outputs& outputs);

struct TreeOptions {
  // Takes its settings from `reader`, and checks them against the data.
  TreeOptions(SettingsReader& reader, const Schema& schema, const Target& target);

  // The threshold between two values: lower <= threshold < upper, whatever the rounding.
  double threshold(size_t feature, double lower, double upper) const;

  SplitOptions split;
  size_t max_depth;
  size_t most_leaves;
  size_t least_split_rows;
  double pruning_alpha;
  std::vector<double> split_quantiles;  // one, or one for each predictor
  Search search;
};

}  // namespace weald
