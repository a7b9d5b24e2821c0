// Draws a node's candidates: the first predictors of its random order that vary in the node.
#pragma once

#include <span>
#include <vector>

#include "frame/frame.h"
#include "sampling/feature_stream.h"
#include "sampling/node_rows.h"

namespace weald {

// One way to search a predictor. A numeric predictor with missing values in the node is searched
// twice, with those rows ranked last and ranked first.
struct Candidate {
  uint32_t feature;
  uint32_t order;  // twice its place in the draw, plus one if missing rows go left; breaks ties

  bool missing_left() const { return (order & 1) != 0; }
};

struct Candidates {
  std::span<const Candidate> numeric;
  std::span<const Candidate> categorical;
};

}  // namespace weald

WEALD_KERNELS_BEGIN

// What is learned of a predictor in a node holds in its descendants, so it is kept until the
// grower leaves that subtree.
class CandidateDrawer {
 public:
  // With `both_sides`, a predictor with missing rows is listed once for each side.
  CandidateDrawer(const Frame& frame, const DrawOptions& options, bool both_sides)
      : frame_(frame),
        options_(options),
        states_(FeatureOrder::positions(frame.columns()) + 1, kConstant),
        numeric_(2 * options.most),
        categorical_(options.most) {
    for (size_t feature = 0; feature < frame.columns(); ++feature) {
      const FrameColumn& column = frame.column(feature);
      if (column.top_rank() == 0) continue;
      states_[feature] = both_sides && column.any_missing() ? kMaybeMissing : kComplete;
      if (column.categorical) states_[feature] = kCategorical;
      ++live_;
    }
  }

  // This categorical predictor is not listed, but handed to draw's `trial`. Unless
  // trial.may_pass(feature), it is as if constant. Otherwise trial.judge(candidate) is a Verdict.
  void put_on_trial(size_t feature) { states_[feature] = kOnTrial; }

  size_t knowledge() const { return trail_.size(); }
  // Forgets what was learned since knowledge() had this value.
  void rewind(size_t knowledge) {
    for (; trail_.size() > knowledge; trail_.pop_back()) {
      const Change& change = trail_.back();
      live_ += static_cast<size_t>(states_[change.feature] == kConstant);
      states_[change.feature] = change.before;
    }
  }

  template <class Trial>
  WEALD_INLINE Candidates draw(RandomKey key, NodeRows node, size_t wanted, Trial& trial) {
    FeatureStream stream(key, static_cast<uint32_t>(frame_.columns()), options_);
    Candidate* numeric = numeric_.data();
    Candidate* categorical = categorical_.data();
    uint32_t drawn = 0;
    bool any_passed = false;
    for (FeatureStream::Batch batch; drawn < std::min(wanted, live_) && stream.next(batch);) {
      FeatureStream::Batch features;
      size_t count = 0;
      WEALD_UNROLL
      for (const uint32_t feature : batch) {
        features[count] = feature;
        count += static_cast<size_t>(states_[feature] != kConstant);
      }
      if (states_.size() > kWide) prefetch(node, {features.data(), count});
      for (size_t i = 0; i < count && drawn < wanted; ++i) {
        const uint32_t feature = features[i];
        const RankView ranks = node.ranks(frame_, feature);
        const State state = states_[feature];
        if ((state == kOnTrial && !trial.may_pass(feature)) || !varies(ranks, node)) {
          learn(feature, kConstant);
          --live_;
          continue;
        }
        if (state == kOnTrial) {
          const bool any_listed = numeric != numeric_.data() || categorical != categorical_.data();
          CandidateQuota quota{.wanted = wanted - drawn, .any_passed = any_passed || any_listed};
          drawn += static_cast<uint32_t>(quota.take(trial.judge(Candidate{feature, 2 * drawn})));
          any_passed = quota.any_passed;
          continue;
        }
        *numeric = *categorical = {feature, 2 * drawn};
        numeric += static_cast<size_t>(state != kCategorical);
        categorical += static_cast<size_t>(state == kCategorical);
        if (state == kMaybeMissing) {
          if (holds(ranks, node, frame_.column(feature).missing)) {
            *numeric++ = {feature, (2 * drawn) + 1};
          } else {
            learn(feature, kComplete);
          }
        }
        ++drawn;
      }
    }
    return {.numeric = {numeric_.data(), numeric},
            .categorical = {categorical_.data(), categorical}};
  }

 private:
  static constexpr size_t kWide = 4096;

  enum State : uint8_t { kConstant, kComplete, kMaybeMissing, kCategorical, kOnTrial };
  struct Change {
    uint32_t feature;
    State before;
  };

  // Four rows at a time make the outcome of each test easier to predict.
  WEALD_INLINE static bool varies(RankView ranks, NodeRows node) {
    const size_t last = node.size - 1;
    const uint32_t own = ranks.unmasked(node.rows[last]);
    if (ranks.mask > UINT8_MAX && ranks[node.rows[0]] != (own & ranks.mask)) return true;
    uint32_t differences = 0;
    WEALD_UNROLL
    for (size_t i = 0; i < 4; ++i)
      differences |= ranks.unmasked(node.rows[std::min(i, last)]) ^ own;
    for (size_t i = 4; (differences & ranks.mask) == 0 && i < last; i += 4) {
      const uint32_t* rows = node.rows + std::min(i, last - 4);
      WEALD_UNROLL
      for (size_t j = 0; j < 4; ++j) differences |= ranks.unmasked(rows[j]) ^ own;
    }
    return (differences & ranks.mask) != 0;
  }

  // In wide data, each look at a predictor would otherwise wait for two cache misses in turn.
  WEALD_INLINE void prefetch(NodeRows node, std::span<const uint32_t> features) const {
    for (const uint32_t feature : features) {
      const RankView ranks = node.ranks(frame_, feature);
      __builtin_prefetch(ranks.data + (node.rows[0] * ranks.step));
      __builtin_prefetch(ranks.data + (node.rows[node.size - 1] * ranks.step));
    }
  }

  static bool holds(RankView ranks, NodeRows node, uint32_t rank) {
    for (size_t i = 0; i < node.size; ++i) {
      if (ranks[node.rows[i]] == rank) return true;
    }
    return false;
  }

  void learn(uint32_t feature, State state) {
    trail_.push_back({feature, states_[feature]});
    states_[feature] = state;
  }

  const Frame& frame_;
  const DrawOptions& options_;
  std::vector<State> states_;  // for each position
  size_t live_ = 0;            // predictors not known to be constant
  std::vector<Change> trail_;
  std::vector<Candidate> numeric_;
  std::vector<Candidate> categorical_;
};

WEALD_KERNELS_END
