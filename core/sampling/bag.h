// Which rows each tree learns from. A bag is a pure function of a plan and a tree's key, so models
// store the plan and draw their bags again when they need them.
#pragma once

#include <cstdint>
#include <vector>

#include "support/job.h"
#include "support/random.h"

namespace weald {

inline constexpr uint64_t kMostDraws = INT32_MAX;

struct BagPlan {
  uint64_t rows = 0;
  uint64_t draws = 0;           // with replacement; 0 takes every row once
  std::vector<double> chances;  // relative, for each row; none if all are equal

  bool operator==(const BagPlan&) const = default;
};

class Bagger {
 public:
  explicit Bagger(const BagPlan& plan);

  // Sets counts[row] to the number of times that the tree drew it.
  void draw(RandomKey tree, std::vector<uint32_t>& counts, const Job& job) const;

 private:
  // Walker's alias method: pick a slot evenly, then its own row with chance `own`, else `alias`.
  struct Slot {
    double own;
    uint32_t alias;
  };

  uint64_t rows_;
  uint64_t draws_;
  std::vector<Slot> slots_;
};

}  // namespace weald
