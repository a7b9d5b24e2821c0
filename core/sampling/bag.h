// Which rows each tree learns from. A bag is a pure function of a plan and a tree's key, so models
// store the plan and draw their bags again when they need them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/job.h"
#include "support/random.h"

namespace weald {

inline constexpr uint64_t kMostDraws = INT32_MAX;

struct BagPlan {
  uint64_t rows = 0;
  uint64_t draws = 0;            // 0 takes every row once
  uint8_t replace = 1;           // whether a unit may be drawn again
  std::vector<uint32_t> groups;  // each row's, if the units drawn are groups and not rows
  std::vector<double> chances;   // relative, for each unit; none if all are equal
  std::vector<uint32_t> chosen;  // by the user's sampler, in place of all the above; ascending
  uint8_t stripped = 0;  // whether some of those three were removed, so that no bag is known

  size_t units() const {
    return groups.empty() ? rows : *std::ranges::max_element(groups) + size_t{1};
  }
  bool operator==(const BagPlan&) const = default;
};

class Bagger {
 public:
  // Refuses a plan that was stripped.
  explicit Bagger(const BagPlan& plan);

  // Sets counts[row] to the number of times that the tree drew it.
  void draw(RandomKey tree, std::vector<uint32_t>& counts, const Job& job) const;

 private:
  // Walker's alias method: pick a slot evenly, then its own unit with chance `own`, else `alias`.
  struct Slot {
    double own;
    uint32_t alias;
  };

  void draw_with_replacement(RandomKey key, std::vector<uint32_t>& counts, const Job& job) const;
  void draw_without_replacement(RandomKey key, std::vector<uint32_t>& counts) const;

  const BagPlan& plan_;
  uint64_t units_;
  std::vector<Slot> slots_;
};

}  // namespace weald
