// The means by which a node's levels are ordered. Ordering many levels afresh in every small node
// overfits, so each mean is shrunk toward that level's mean in the tree's root, as if by
// `smoothing` more rows. This keeps those priors. For many levels they are deviations from the
// root's own mean, as level_chance.h describes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "split/level_keys.h"
#include "split/level_lanes.h"
#include "split/level_signal.h"

WEALD_KERNELS_BEGIN

WEALD_INLINE bool has_many_levels(const FrameColumn& column) {
  return column.categorical && column.top_rank() >= kFewLevels;
}
// Whether the predictor is tested against chance.
WEALD_INLINE bool is_tested(const FrameColumn& column, double smoothing) {
  return smoothing > 0 && has_many_levels(column);
}

class LevelMeans {
 public:
  // One channel of one predictor in the root: the mean of each level.
  struct Priors {
    const double* own;
    const double* rival;  // in a node with two classes of many, the other one; or else null

    WEALD_INLINE double at(bool of_rival, size_t level) const {
      return (of_rival ? rival : own)[level];
    }
    // Of a tested predictor.
    WEALD_INLINE double deviation(size_t level) const {
      return rival != nullptr ? contrast(own[level], rival[level]) : own[level];
    }
  };

  LevelMeans(const Frame& frame, double smoothing) : frame_(frame), smoothing_(smoothing) {}

  WEALD_INLINE bool tests(size_t feature) const {
    return is_tested(frame_.column(feature), smoothing_);
  }

  // `root` and `cells` must stay as they are while the tree grows. `row_weight` is what one row
  // typically weighs, before rounding.
  void begin_tree(NodeRows root, const NodeCells& cells, double row_weight,
                  const RunColumns* runs) {
    runs_ = runs;
    root_items_.clear();
    root_ = root;
    root_cells_ = &cells;
    extra_weight_ = smoothing_ * row_weight;
    priors_.resize(frame_.columns());
    trusts_.resize(frame_.columns());
    for (const size_t feature : known_) priors_[feature].clear();
    known_.clear();
  }
  // After begin_tree, for a frame that lacks rows of the root.
  void adopt(const RootSums& root_sums) {
    for (const LevelSums& sums : root_sums) {
      table_.fill(sums, *root_cells_, root_cells_->folded && tests(sums.feature));
      keep_table_means(sums.feature);
    }
  }

  WEALD_INLINE SmoothedMean formula(const NodeCells& cells, size_t channel) const {
    if (smoothing_ == 0) return {};
    const NodeCells& root = *root_cells_;
    SmoothedMean formula{.extra = scaled(extra_weight_, cells.weight_exponent)};
    if (cells.classes) return formula;
    formula.convert(cells.origins[channel], cells.response_exponent, root.origins[channel],
                    root.response_exponent);
    return formula;
  }

  WEALD_INLINE Priors priors(size_t feature, const NodeCells& cells, size_t channel) {
    if (smoothing_ == 0) return {};
    const size_t levels = frame_.column(feature).top_rank() + size_t{1};
    if (priors_[feature].empty()) find_priors(feature, levels);
    return pick(priors_[feature].data(), levels, *root_cells_, cells, channel);
  }

  // The rest is for a tested predictor. `cells` are the node's folded ones, if it has those.
  WEALD_INLINE const LevelTrust& trust(size_t feature) {
    if (priors_[feature].empty())
      find_priors(feature, frame_.column(feature).top_rank() + size_t{1});
    return trusts_[feature];
  }
  WEALD_INLINE ChanceTest chance_test(size_t feature, const NodeCells& cells) {
    return {cells, root_cells_->folded_or_whole(), trust(feature)};
  }
  // These two are for a trusted one.
  WEALD_INLINE const double* shrinkages(size_t feature) const { return priors_[feature].data(); }
  WEALD_INLINE Priors deviations(size_t feature, const NodeCells& cells, size_t channel) const {
    const size_t levels = frame_.column(feature).top_rank() + size_t{1};
    return pick(shrinkages(feature) + levels, levels, root_cells_->folded_or_whole(), cells,
                channel);
  }

  // Fills `means` as add_up_signal does, and returns ChanceTest::share.
  double estimate(size_t feature, const LevelTable& table, const NodeCells& cells, double* means,
                  size_t stride) {
    const ChanceTest test = chance_test(feature, cells);
    if (!trusts_[feature].trusted())
      return test.share(add_up_signal(test, table, cells, means, stride));
    Priors* priors = channel_priors_.reserve(cells.channels);
    for (size_t c = cells.first_channel(); c < cells.channels; ++c)
      priors[c] = deviations(feature, cells, c);
    const auto prior = [=](size_t c, uint32_t level) { return priors[c].deviation(level); };
    const auto shrinkage = [own = shrinkages(feature)](uint32_t level) { return own[level]; };
    return test.share(add_up_signal(test, table, cells, prior, shrinkage, means, stride));
  }

 private:
  // `all` is the root's channels x `levels`.
  WEALD_INLINE static Priors pick(const double* all, size_t levels, const NodeCells& root,
                                  const NodeCells& cells, size_t channel) {
    const auto of = [&](size_t c) { return all + (root_channel(root, cells, c) * levels); };
    const bool duel = cells.one_channel() && root.channels > 2;
    return {.own = of(channel), .rival = duel ? of(0) : nullptr};
  }

  WEALD_INLINE static size_t root_channel(const NodeCells& root, const NodeCells& cells,
                                          size_t channel) {
    if (cells.channels == root.channels) return channel;
    const uint32_t* columns = root.columns.data();
    return std::lower_bound(columns, columns + root.channels, cells.columns[channel]) - columns;
  }

  std::vector<double>& add_priors(size_t feature) {
    known_.push_back(feature);
    priors_[feature].resize(root_cells_->channels *
                            (frame_.column(feature).top_rank() + size_t{1}));
    return priors_[feature];
  }

  // Its neighbours will probably be needed too, and cost nothing more.
  void find_few_priors(size_t feature) {
    std::array<size_t, kLanes> features;
    features.fill(feature);
    for (size_t next = 1, found = 1;
         next < std::min(frame_.columns(), 8 * kLanes) && found < kLanes; ++next) {
      const size_t other = (feature + next) % frame_.columns();
      const FrameColumn& column = frame_.column(other);
      if (column.categorical && column.top_rank() < kFewLevels && priors_[other].empty())
        features[found++] = other;
    }
    Reals weights[kFewLevels];
    Reals sums[kFewLevels];
    const auto in_lane = [&](size_t lane) { return features[lane]; };
    if (root_cells_->classes) {
      lanes_.add_up<ClassSums<true>>(frame_, root_, *root_cells_, in_lane, kLanes, kFewLevels,
                                     weights, sums);
    } else {
      lanes_.add_up<ResponseSums<true>>(frame_, root_, *root_cells_, in_lane, kLanes, kFewLevels,
                                        weights, sums);
    }
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const size_t levels = frame_.column(features[lane]).top_rank() + size_t{1};
      const std::span last_channel = std::span(add_priors(features[lane])).last(levels);
      for (size_t level = 0; level < levels; ++level)
        last_channel[level] = sums[level][lane] / larger(weights[level][lane], 1.0);
    }
  }

  RankList list_root(const RunColumn& column) {
    if (root_items_.empty()) {
      root_items_.assign(frame_.rows(), kNoRank);
      for (uint32_t i = 0; i < root_.size; ++i) root_items_[root_.rows[i]] = i;
    }
    root_entries_.clear();
    column.for_each([&](uint32_t row, uint32_t rank) {
      if (root_items_[row] != kNoRank) root_entries_.push_back({root_items_[row], rank});
    });
    return {.entries = root_entries_, .implicit = column.implicit};
  }

  void find_priors(size_t feature, size_t levels) {
    if (runs_ == nullptr && root_cells_->one_channel() && levels <= kFewLevels)
      return find_few_priors(feature);
    const NodeCells& cells = tests(feature) ? root_cells_->folded_or_whole() : *root_cells_;
    if (runs_ == nullptr) {
      table_.fill(frame_, feature, root_, cells);
    } else {
      table_.fill(list_root(runs_->columns[feature]), cells, false);
    }
    keep_table_means(feature);
  }

  void keep_table_means(size_t feature) {
    const size_t levels = frame_.column(feature).top_rank() + size_t{1};
    if (tests(feature)) return keep_deviations(feature, levels);
    std::vector<double>& priors = add_priors(feature);
    for (size_t c = 0; c < root_cells_->channels; ++c) {
      for (size_t i = 0; i < table_.size(); ++i) {
        priors[(c * levels) + table_.levels()[i]] =
            table_.field(kBeforeSums + c)[i] / table_.field(kBeforeWeight)[i];
      }
    }
  }

  // The priors of a trusted predictor are each level's shrinkage, and then each channel's priors.
  void keep_deviations(size_t feature, size_t levels) {
    const NodeCells& root = root_cells_->folded_or_whole();
    const ChanceTest test(root, root, {});
    const size_t stride = table_.size() + kLanes;
    const LevelTrust trust = trusts_[feature] = test.trust(
        add_up_signal(test, table_, root, spare_.reserve(root.channels * stride), stride),
        smoothing_);
    known_.push_back(feature);
    std::vector<double>& priors = priors_[feature];
    priors.resize(trust.trusted() ? (1 + root.channels) * levels : 1);
    for (size_t i = 0; trust.trusted() && i < table_.size(); ++i) {
      const size_t level = table_.levels()[i];
      const double weight = table_.field(kBeforeWeight)[i];
      priors[level] = trust.shrinkage(weight);
      for (size_t c = 0; c < root.channels; ++c) {
        priors[((1 + c) * levels) + level] =
            priors[level] *
            deviation(weight, table_.field(kBeforeSums + c)[i], root.totals[c], root.weight);
      }
    }
  }

  const Frame& frame_;
  double smoothing_;
  double extra_weight_ = 0;
  NodeRows root_{};
  const NodeCells* root_cells_ = nullptr;
  const RunColumns* runs_ = nullptr;  // if the search is restaged
  std::vector<uint32_t> root_items_;  // by row
  std::vector<RankEntry> root_entries_;
  LevelTable table_;
  LevelLanes lanes_;
  std::vector<std::vector<double>> priors_;  // by feature: root channels x levels, once needed
  std::vector<LevelTrust> trusts_;           // by feature, with the priors of a tested one
  std::vector<size_t> known_;
  Buffer<Priors> channel_priors_;
  Buffer<double> spare_;
};

WEALD_KERNELS_END
