// A fitted model. It never changes once built, so any number of threads may use it, and models may
// share trees. It holds nothing about how the fit was run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frame/schema.h"
#include "frame/target.h"
#include "model/tree.h"
#include "sampling/bag.h"
#include "support/settings.h"

namespace weald {

inline constexpr int64_t kMostTrees = 10'000'000;

struct Member {
  std::shared_ptr<const Tree> tree;
  // These give the tree's bag again.
  std::shared_ptr<const BagPlan> plan;
  uint64_t seed;
  uint64_t index;
};

struct OutOfBag {
  std::vector<double> predictions;  // training rows x width; NaN for a row that was in every bag
  double score = 0;                 // accuracy or R^2 of the other rows
  uint64_t unscored_rows = 0;
};

struct Model {
  std::string kind;                      // which estimator the host is to present it as
  std::vector<std::string> class_types;  // for each output: what the host's labels were
  Settings settings;
  Schema schema;
  Outputs outputs;
  std::vector<Member> members;
  OutOfBag out_of_bag;  // empty unless asked for

  bool one_response() const { return outputs.count == 1 && !outputs.classifies(); }
};

}  // namespace weald
