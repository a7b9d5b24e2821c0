// The shuffles of a permutation test. Each breaks the link between y and X, and keeps the rest of
// the design, so that under the null hypothesis the real fit is one more like them.
#pragma once

#include <vector>

#include "forest/train.h"

namespace weald {

class TargetShuffle {
 public:
  // `training` is of `request`, which must outlive this.
  TargetShuffle(const ForestRequest& request, Training& training, Job& job);

  // The request with another y. It views this object, until the next call.
  ForestRequest shuffled(size_t number);

 private:
  // For each row, the row whose response it takes.
  std::vector<uint32_t> draw_sources(RandomKey key) const;

  using Rows = std::vector<uint32_t>;

  const ForestRequest& request_;
  RandomKey key_;
  // Groups of similar sizes, which may take each other's responses. Without groups, all the rows
  // are one. A row without a response or a weight is in none, and keeps what it has.
  std::vector<std::vector<Rows>> strata_;
  bool weights_follow_y_ = false;
  std::vector<std::vector<double>> columns_;
};

}  // namespace weald
