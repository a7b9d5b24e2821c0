#include "boost/cut_finder.h"

#include <algorithm>

#include "support/fixed_point.h"

namespace weald {
namespace {

// A column of many levels, under many scores, is scored in blocks whose running sums take this
// many.
constexpr size_t kBlockLanes = size_t{1} << 17;

}  // namespace

void CutFinder::add_gains(const int64_t* histogram, const Scan& scan, double* gains) {
  const size_t lanes = units_.layout.lanes;
  const size_t block =
      lanes * scan.cuts <= kBlockLanes ? scan.cuts : padded(1 + (kBlockLanes / lanes));
  const uint32_t missing = binned_.frame.column(scan.feature).missing;
  int64_t* sums = sums_.reserve(lanes * padded(block));
  const int64_t* start = scan.missing_left ? cell(histogram, scan.feature, missing) : nullptr;
  for (size_t first = 0; first < scan.cuts; first += block) {
    if (first > 0) {
      so_far_.resize(lanes);
      for (size_t lane = 0; lane < lanes; ++lane) so_far_[lane] = sums[((lane + 1) * block) - 1];
      start = so_far_.data();
    }
    kernels_.score_cuts(
        {.units = units_,
         .bins = cell(histogram, scan.feature, scan.order != nullptr ? 0 : first),
         .order = scan.order != nullptr ? scan.order + first : nullptr,
         .cuts = std::min(block, scan.cuts - first),
         .start = start,
         .total = histogram,
         .direction = options_.directions.empty() ? 0.0 : options_.directions[scan.feature],
         .scales_free = objective_.link == Link::kLocationScale,
         .sums = sums,
         .gains = gains + first});
  }
}

double* CutFinder::score(const NodeGroup& group, const Scan& scan) {
  double* gains = nullptr;
  if (group.carried != nullptr) {
    std::vector<double>& own = (*group.carried)[scan.feature][scan.missing_left ? 1 : 0];
    own.resize(padded(scan.cuts));
    gains = own.data();
  } else {
    gains = gains_.reserve(padded(scan.cuts));
    std::fill_n(gains, padded(scan.cuts), 0.0);
  }
  for (const int64_t* histogram : group.histograms) add_gains(histogram, scan, gains);
  return gains;
}

void CutFinder::try_numbers(const NodeGroup& group, const Scan& scan, Cut& best) {
  if (scan.cuts == 0) return;
  const double* gains = score(group, scan);
  const size_t position = kernels_.best_cut(gains, scan.cuts, best.gain);
  if (position == scan.cuts) return;
  best = {
      .gain = gains[position],
      .feature = scan.feature,
      .position = scan.order != nullptr ? scan.order[position] : static_cast<uint32_t>(position),
      .missing_left = scan.missing_left};
}

void CutFinder::try_levels(const NodeGroup& group, uint32_t feature, Cut& best) {
  const RankedLevels& ranked = ranker_.rank(feature, group.whole, group.moments);
  if (ranked.bins.size() < 2) return;
  const size_t cuts = ranked.bins.size() - 1;
  double* gains = score(group, {.feature = feature, .cuts = cuts, .order = ranked.bins.data()});
  std::fill(gains + ranked.first_barred, gains + ranked.end_barred, 0.0);
  const auto offer = [&](size_t position, double credit) {
    if (position >= cuts || !(gains[position] * credit > best.gain)) return;
    best = {.gain = gains[position] * credit,
            .feature = feature,
            .position = static_cast<uint32_t>(position)};
  };
  offer(kernels_.best_cut(gains, cuts, 0), ranked.credit);
  for (size_t i = 0; i < std::min(kEndLevels, cuts); ++i) {
    offer(i, ranked.end_credit);
    offer(cuts - 1 - i, ranked.end_credit);
  }
}

// One side of any cut lacks the common bin. In sparse data this rules out most columns of a node.
bool CutFinder::is_too_lopsided(const int64_t* whole, uint32_t feature) const {
  const uint32_t common = binned_.columns[feature].omitted;
  if (common == kNoRank) return false;
  const int64_t rest =
      units_.layout.weight(whole) - units_.layout.weight(cell(whole, feature, common));
  return static_cast<double>(rest) < units_.least_weight;
}

Cut CutFinder::best(const NodeGroup& group, std::span<const uint32_t> features) {
  Cut best{.gain = scaled(options_.least_gain, -units_.gain_exponent)};
  for (const uint32_t feature : features) {
    if (is_too_lopsided(group.whole, feature)) continue;
    const FrameColumn& column = binned_.frame.column(feature);
    if (column.categorical) {
      try_levels(group, feature, best);
    } else if (is_filled(group.whole, feature, column.missing)) {
      try_numbers(group, {.feature = feature, .cuts = column.distinct}, best);
      try_numbers(group, {.feature = feature, .cuts = column.distinct - 1, .missing_left = true},
                  best);
    } else if (group.rows < column.distinct) {
      list_filled_bins(units_.layout, cell(group.whole, feature, 0), column.distinct, filled_);
      try_numbers(group, {.feature = feature, .cuts = filled_.size() - 1, .order = filled_.data()},
                  best);
    } else {
      try_numbers(group, {.feature = feature, .cuts = column.distinct - 1}, best);
    }
  }
  return best;
}

// The rule names no lone level. Those lie on the heavier side, where unknown levels go.
Division CutFinder::spell_out_levels(const RankedLevels& ranked, const Cut& cut) const {
  const uint32_t missing = binned_.frame.column(cut.feature).missing;
  const auto lone = binned_.lone_levels.find(cut.feature);
  Division division{.rule = {.feature = cut.feature, .gain = cut.gain}, .levels = {}, .router = {}};
  RankSplit& rule = division.rule;
  for (size_t i = 0; i < ranked.bins.size(); ++i) {
    const uint32_t bin = ranked.bins[i];
    if (bin == missing) {
      rule.missing = i <= cut.position ? Side::kLeft : Side::kRight;
    } else if (lone == binned_.lone_levels.end() || !lone->second[bin]) {
      division.levels.push_back(bin);
      ++(i <= cut.position ? rule.left : rule.right);
    }
  }
  division.router =
      Router::categorical(binned_, cut.feature, std::span(ranked.bins).first(cut.position + 1),
                          rule.missing == Side::kRight);
  return division;
}

Division CutFinder::spell_out(const int64_t* whole, std::span<const Moments> moments,
                              const Cut& cut) {
  const uint32_t feature = cut.feature;
  const FrameColumn& column = binned_.frame.column(feature);
  if (column.categorical) return spell_out_levels(ranker_.rank(feature, whole, moments), cut);
  Division division{.rule = {.feature = feature, .gain = cut.gain}, .levels = {}, .router = {}};
  RankSplit& rule = division.rule;
  if (is_filled(whole, feature, column.missing))
    rule.missing = cut.missing_left ? Side::kLeft : Side::kRight;
  rule.left = cut.position;
  while (rule.left != kNoRank && !is_filled(whole, feature, rule.left)) --rule.left;
  rule.right = cut.position + 1;
  while (rule.right < column.distinct && !is_filled(whole, feature, rule.right)) ++rule.right;
  if (rule.left == kNoRank || rule.right == column.distinct) {
    // Present against missing, whichever way round it was found.
    rule = {.feature = feature,
            .left = column.distinct - 1,
            .right = kNoRank,
            .missing = Side::kRight,
            .gain = cut.gain};
  }
  division.router = Router::numeric(binned_, feature, rule.left + 1, rule.missing == Side::kRight);
  return division;
}

}  // namespace weald
