#include "boost/level_ranker.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace weald {
namespace {

// Chance is granted this many standard deviations, since a fit asks thousands of times; and the
// effect of this many of the largest gradients, since those need not be near normal. With less, a
// column of random labels got splits on real tables with a rare class.
constexpr double kDeviations = 4;
constexpr double kOutliers = 2;

// As KeySorter::sort, but only kEndLevels at either end are put in order.
void sort_ends(std::span<const int64_t> keys, std::span<uint32_t> order) {
  const auto less = [&](uint32_t a, uint32_t b) {
    return std::pair(keys[a], a) < std::pair(keys[b], b);
  };
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + kEndLevels, order.end(), less);
  std::partial_sort(order.rbegin(), order.rbegin() + kEndLevels, order.rend() - kEndLevels,
                    [&](uint32_t a, uint32_t b) { return less(b, a); });
}

}  // namespace

double LevelRanker::prior_share() const {
  return std::min(1e12, units_.smoothing / static_cast<double>(units_.layout.weight(total_)));
}

void LevelRanker::list_levels(uint32_t feature, const int64_t* histogram) {
  const BinnedColumn& column = binned_.columns[feature];
  total_ = histogram;
  bins_ = histogram + (column.first_cell * units_.layout.lanes);
  list_filled_bins(units_.layout, bins_, column.bins, ranked_.bins);
  lone_.clear();
  const auto found = binned_.lone_levels.find(feature);
  if (found == binned_.lone_levels.end()) return;
  size_t kept = 0;
  for (const uint32_t bin : ranked_.bins) {
    if (found->second[bin]) {
      lone_.push_back(bin);
    } else {
      ranked_.bins[kept++] = bin;
    }
  }
  ranked_.bins.resize(kept);
}

// It sums G^2 / D over the levels, with G centred and D smoothed, so that small levels count
// little. By chance, each term is about the noise, times the level's H / D, times a chi-square of
// one degree.
LevelRanker::Dispersion LevelRanker::disperse(size_t score, const Moments& moments) const {
  const auto gradient = static_cast<double>(total_[score]);
  const double mass = units_.mass(total_, score);
  const double prior = (prior_share() * mass) + units_.scores[score].ridge;
  const double mean = gradient / mass;
  const double per_mass = 1 / mass;
  double observed = 0;
  double expected = 0;
  double variance = 0;
  double leverage = 0;
  for (const uint32_t bin : ranked_.bins) {
    const double own = units_.mass(cell(bin), score);
    const double centred = static_cast<double>(cell(bin)[score]) - (own * mean);
    const double inverse = 1 / (own + prior);
    const double share = own * inverse * (1 - (own * per_mass));
    observed += centred * centred * inverse;
    expected += share;
    variance += 2 * share * share;
    leverage = std::max(leverage, inverse);
  }
  if (moments.count == 0) return {.observed = observed, .by_chance = 0};
  const double noise =
      std::max(0.0, moments.squares - (gradient * gradient / moments.count)) / mass;
  const double outlier = std::sqrt(std::max(0.0, moments.fourth_powers));
  return {.observed = observed,
          .by_chance = (noise * (expected + (kDeviations * std::sqrt(variance)))) +
                       (kOutliers * outlier * leverage)};
}

void LevelRanker::weigh_evidence(uint32_t feature, const int64_t* root,
                                 std::span<const Moments> moments) {
  if (!binned_.columns[feature].has_many_levels) return;
  list_levels(feature, root);
  for (size_t score = 0; score < moments.size() && !ranked_.bins.empty(); ++score) {
    const auto [observed, by_chance] = disperse(score, moments[score]);
    if (observed > by_chance)
      signals_[feature] = std::max(signals_[feature], 1 - (by_chance / observed));
  }
}

// The score that the levels tell apart best: beyond chance, or failing that, at all. Also sets the
// credit, to the fourth root of the share beyond chance. The share itself did worse on real tables.
size_t LevelRanker::choose_score(std::span<const Moments> moments) {
  ranked_.credit = 1;
  if (moments.empty() && units_.scores.size() == 1) return 0;
  size_t best = 0;
  double share = 0;
  std::pair most(0.0, 0.0);
  for (size_t score = 0; score < units_.scores.size(); ++score) {
    const auto [observed, by_chance] =
        disperse(score, moments.empty() ? Moments() : moments[score]);
    const double excess = std::max(0.0, observed - by_chance);
    const double gain = units_.scores[score].gain;
    if (const std::pair own(excess * gain, observed * gain); own > most) {
      most = own;
      best = score;
      share = excess / observed;
    }
  }
  ranked_.credit = std::sqrt(std::sqrt(share));
  return best;
}

// By the step, after each level has been given category_smoothing rows of the average kind.
void LevelRanker::sort_by_step(size_t score) {
  const double gradient = prior_share() * static_cast<double>(total_[score]);
  const double mass = prior_share() * units_.mass(total_, score);
  keys_.clear();
  for (const uint32_t bin : ranked_.bins) {
    const double step =
        (static_cast<double>(cell(bin)[score]) + gradient) / (units_.mass(cell(bin), score) + mass);
    keys_.push_back(KeySorter::key_of(step + 0.0));
  }
  places_.resize(keys_.size());
  if (ranked_.credit == 0 && keys_.size() > 2 * kEndLevels) {
    sort_ends(keys_, places_);
  } else {
    sorter_.sort(keys_, places_.data());
  }
  for (uint32_t& place : places_) place = ranked_.bins[place];
  ranked_.bins.swap(places_);
}

// They follow the level that holds the middle of the weight, and so lie on the heavier side of any
// cut that is not beside them. A tie goes to the left, as it does for an unknown level.
void LevelRanker::insert_lone_levels() {
  const auto weight = [&](uint32_t bin) { return units_.layout.weight(cell(bin)); };
  const int64_t total = units_.layout.weight(total_);
  int64_t ranked = total;
  for (const uint32_t bin : lone_) ranked -= weight(bin);
  size_t position = 0;
  int64_t before = 0;
  while (2 * before < ranked) before += weight(ranked_.bins[position++]);
  ranked_.bins.insert(ranked_.bins.begin() + static_cast<ptrdiff_t>(position), lone_.begin(),
                      lone_.end());
  ranked_.first_barred = 2 * before < total ? position : position - 1;
  ranked_.end_barred = position + lone_.size() - 1;
}

const RankedLevels& LevelRanker::rank(uint32_t feature, const int64_t* histogram,
                                      std::span<const Moments> moments) {
  list_levels(feature, histogram);
  if (ranked_.bins.empty()) return ranked_;
  const bool is_judged = binned_.columns[feature].has_many_levels;
  const size_t score = choose_score(is_judged ? moments : moments.first(0));
  ranked_.end_credit = is_judged ? signals_[feature] : 0;
  if (ranked_.credit == 0 && ranked_.end_credit == 0) {
    ranked_.bins.clear();
    return ranked_;
  }
  sort_by_step(score);
  ranked_.first_barred = ranked_.end_barred = 0;
  if (!lone_.empty()) insert_lone_levels();
  return ranked_;
}

}  // namespace weald
