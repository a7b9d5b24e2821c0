// What a boosted model has beyond its trees. A row has one or more raw scores. Each is its base
// score, plus any offset, plus the row's leaf in each tree in turn. The link then turns the scores
// into a prediction.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weald {

inline constexpr const char* kBoostedKind = "boosted_trees";

// Each output's scores lie together. These numbers are part of the model format.
enum class Link : uint8_t {
  kIdentity,
  kExp,
  kLogistic,       // one score for each output; in a classifier, that of the second class
  kSoftmax,        // a score for each class of each output
  kLocationScale,  // two scores for each output; the second goes through softplus
  kSorted          // a score for each quantile of each output, put in ascending order
};

struct Boosting {
  Link link = Link::kIdentity;
  std::vector<double> base_scores;
  uint64_t trees_per_round = 1;
  std::string metric;
  // For each evaluation set, the metric after each round, including any that were then dropped.
  std::vector<std::vector<double>> history;
};

}  // namespace weald
