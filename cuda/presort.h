// The problem on the GPU, with each predictor's rows in order of value. All trees share it.
#pragma once

#include "split/level_keys.h"
#include "values.h"

namespace weald::gpu {

struct Data : Problem {
  uint64_t* keys;      // columns x rows
  uint32_t* order;     // columns x rows: the rows by ascending key
  uint32_t positions;  // of a FeatureOrder

  // The categorical predictors, and for each column the levels of those before it.
  const uint32_t* categorical;
  size_t categorical_count;
  const size_t* levels_before;
  size_t all_levels;
  bool smooths;  // some predictor's levels
  bool tests;    // some predictor against chance

  WEALD_SHARED bool has_many_levels(size_t feature) const {
    return facts[feature].levels > kFewLevels;
  }

  WEALD_SHARED uint64_t key(size_t feature, uint32_t row) const {
    return keys[(feature * rows) + row];
  }

  WEALD_SHARED uint32_t level(size_t feature, uint64_t own_key) const {
    return own_key == kMissing ? facts[feature].levels - 1
                               : static_cast<uint32_t>(value_of_key<double>(own_key));
  }
};

struct Presorted {
  explicit Presorted(const Problem& problem);

  void add_columns(size_t first, const Matrix& part);

  Data data{};

 private:
  Stream stream_;
  Array<Column> facts_;
  Array<double> responses_;
  Array<uint32_t> classes_;
  Array<uint64_t> keys_;
  Array<uint32_t> order_;
  Array<uint32_t> categorical_;
  Array<size_t> levels_before_;
};

}  // namespace weald::gpu
