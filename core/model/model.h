// A fitted model. It never changes once built, so any number of threads may use it, and models may
// share trees. It holds nothing about how the fit was run.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "frame/schema.h"
#include "frame/target.h"
#include "model/boosting.h"
#include "model/tree.h"
#include "sampling/bag.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald {

inline constexpr int64_t kMostTrees = 10'000'000;

// The rows that some trees were fitted on. A model has several after a merge, or a warm start on
// other data; its training rows are then those of each in turn.
struct TrainingSet {
  // Version 1 of the format has no fingerprint of X, and any X then matches.
  bool matches_x(uint64_t other) const {
    return x_fingerprint == 0 || other == 0 || x_fingerprint == other;
  }

  uint64_t rows = 0;
  uint64_t fingerprint = 0;       // of the target
  std::vector<double> responses;  // outputs x rows, if leaves were kept
  uint64_t x_fingerprint = 0;     // 0 if it is unknown
};

struct Member {
  std::shared_ptr<const Tree> tree;
  // These give the tree's bag again.
  std::shared_ptr<const BagPlan> plan;
  uint64_t seed;
  uint64_t index;
  uint64_t training_set;
};

struct OutOfBag {
  std::vector<double> predictions;  // training rows x width; NaN for a row that was in every bag
  double score = 0;                 // accuracy or R^2 of the other rows
  uint64_t unscored_rows = 0;
  std::string bias;  // if those rows are not like the others: why the score is NaN
  // To calibrate intervals: each row's error over its spread plus the floor, ascending.
  std::vector<double> scaled_errors;
  double spread_floor = 0;
  double least_response = 0;
  double greatest_response = 0;
};

// Empty unless some predictor is constrained.
inline std::vector<double> monotone_constraints(const Settings& settings) {
  const auto found = settings.find("monotonic_cst");
  const auto* given =
      found == settings.end() ? nullptr : std::get_if<std::vector<double>>(&found->second);
  return given != nullptr && std::ranges::count(*given, 0.0) < std::ssize(*given)
             ? *given
             : std::vector<double>();
}

struct Model {
  std::string kind;                      // which estimator the host is to present it as
  std::vector<std::string> class_types;  // for each output: what the host's labels were
  Settings settings;
  Schema schema;
  Outputs outputs;
  std::vector<std::shared_ptr<const TrainingSet>> training_sets;
  std::vector<Member> members;
  OutOfBag out_of_bag;     // empty unless asked for
  Boosting boosting = {};  // empty in a forest

  bool is_boosted() const { return !boosting.base_scores.empty(); }
  size_t rounds() const { return members.size() / boosting.trees_per_round; }
  // The columns of a leaf's value: those of a prediction, or a boosted model's raw scores.
  size_t leaf_width() const { return is_boosted() ? boosting.base_scores.size() : outputs.width(); }
  size_t prediction_width() const { return outputs.classifies() ? outputs.width() : leaf_width(); }
  // Whether a leaf's value is one number.
  bool one_response() const {
    return is_boosted() ? leaf_width() == 1 : outputs.count == 1 && !outputs.classifies();
  }
  // `what` is a plural, such as "out-of-bag results".
  void require_forest(const char* what) const {
    if (is_boosted()) refuse(what, " need a forest, but this is a boosted model");
  }
  // Returns its number. One that the model has already gains only what it lacks.
  uint64_t add_training_set(const std::shared_ptr<const TrainingSet>& set) {
    for (size_t i = 0; i < training_sets.size(); ++i) {
      const TrainingSet& own = *training_sets[i];
      if (own.rows != set->rows || own.fingerprint != set->fingerprint ||
          !own.matches_x(set->x_fingerprint))
        continue;
      if (own.responses.size() < set->responses.size() || own.x_fingerprint < set->x_fingerprint) {
        const auto both = std::make_shared<TrainingSet>(own.responses.empty() ? *set : own);
        both->x_fingerprint = std::max(own.x_fingerprint, set->x_fingerprint);
        training_sets[i] = both;
      }
      return i;
    }
    training_sets.push_back(set);
    return training_sets.size() - 1;
  }
};

}  // namespace weald
