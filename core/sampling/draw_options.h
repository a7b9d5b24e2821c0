#pragma once

#include <cstddef>
#include <vector>

namespace weald {

// How a node's candidate predictors are drawn. At most one of the lists is filled.
struct DrawOptions {
  size_t most = 1;
  std::vector<double> chances;  // each predictor is a candidate with this chance, independently
  std::vector<double> weights;  // relative chances of coming next in the order

  bool is_plain() const { return chances.empty() && weights.empty(); }
};

}  // namespace weald
