#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weald {

// How a node's candidate predictors are drawn. At most one of the lists is filled.
struct DrawOptions {
  size_t most = 1;
  std::vector<double> chances;  // each predictor is a candidate with this chance, independently
  std::vector<double> weights;  // relative chances of coming next in the order

  bool is_plain() const { return chances.empty() && weights.empty(); }
};

// What a node makes of a predictor that varies in it. Only one with many levels can fail to pass.
enum class Verdict : uint8_t {
  kPassed,
  kDeclined,  // it shows no more than chance here, though it did in the root
  kDismissed  // it showed none there either
};

// Counts a node's candidates, in the order drawn. A dismissed predictor is none, so that a column
// of noise crowds out no other. A declined one is, but the node draws on until some one has passed.
struct CandidateQuota {
  // Returns whether it counts.
  bool take(Verdict verdict) {
    any_passed |= verdict == Verdict::kPassed;
    const bool counts = verdict != Verdict::kDismissed && (any_passed || wanted > 1);
    wanted -= static_cast<size_t>(counts);
    return counts;
  }

  size_t wanted = 0;  // how many more
  bool any_passed = false;
};

}  // namespace weald
