#include "sampling/bag.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/logarithm.h"

namespace weald {

Bagger::Bagger(const BagPlan& plan) : plan_(plan), units_(plan.units()) {
  if (plan.stripped != 0) {
    refuse(
        "the trees' bags depend on weights, groups or a sampler, which a saved model holds only if "
        "it was fitted with oob_score=True or keep_leaves=True, and a stripped one never does");
  }
  if (plan.chances.empty() || plan.replace == 0) return;
  const auto likeliest = std::ranges::max_element(plan.chances);
  double sum = 0;
  for (const double chance : plan.chances) sum += chance / *likeliest;
  // Rounding can leave a slot unpaired. Its alias must then still be a row that may be drawn.
  const auto fallback = static_cast<uint32_t>(likeliest - plan.chances.begin());
  std::vector<uint32_t> under;
  std::vector<uint32_t> over;
  for (uint32_t row = 0; row < units_; ++row) {
    slots_.push_back(
        {plan.chances[row] / *likeliest * static_cast<double>(units_) / sum, fallback});
    (slots_.back().own < 1 ? under : over).push_back(row);
  }
  while (!under.empty() && !over.empty()) {
    Slot& taker = slots_[under.back()];
    Slot& giver = slots_[over.back()];
    under.pop_back();
    taker.alias = over.back();
    giver.own = (giver.own + taker.own) - 1;
    if (giver.own < 1) {
      under.push_back(over.back());
      over.pop_back();
    }
  }
}

void Bagger::draw(RandomKey tree, std::vector<uint32_t>& counts, const Job& job) const {
  counts.assign(units_, plan_.draws == 0 ? 1 : 0);
  if (!plan_.chosen.empty()) {
    for (const uint32_t row : plan_.chosen) ++counts[row];
  } else if (plan_.replace != 0) {
    draw_with_replacement(tree.derive(Purpose::kBag), counts, job);
  } else {
    draw_without_replacement(tree.derive(Purpose::kBag), counts);
  }
  if (plan_.groups.empty()) return;
  const std::vector<uint32_t> by_group = std::exchange(counts, plan_.groups);
  uint64_t rows = 0;
  for (uint32_t& count : counts) rows += count = by_group[count];
  if (rows > kMostDraws)
    refuse("the groups that a tree drew hold ", rows, " rows; the limit is ", kMostDraws);
}

void Bagger::draw_with_replacement(RandomKey key, std::vector<uint32_t>& counts,
                                   const Job& job) const {
  constexpr uint64_t kStretch = 1 << 20;  // between looks at the job
  for (uint64_t first = 0; first < plan_.draws; first += kStretch) {
    job.throw_if_cancelled();
    for (uint64_t draw = first, end = std::min(plan_.draws, first + kStretch); draw < end; ++draw) {
      uint64_t unit = key.below(units_, 2 * draw);
      if (!slots_.empty() && key.unit((2 * draw) + 1) >= slots_[unit].own)
        unit = slots_[unit].alias;
      ++counts[unit];
    }
  }
}

// Each unit arrives after an exponential wait, at a rate equal to its chance; the first are taken.
void Bagger::draw_without_replacement(RandomKey key, std::vector<uint32_t>& counts) const {
  std::vector<std::pair<double, uint32_t>> arrivals;
  arrivals.reserve(units_);
  for (uint32_t unit = 0; unit < units_; ++unit) {
    if (plan_.chances.empty()) {
      arrivals.emplace_back(key.unit(unit), unit);
    } else if (plan_.chances[unit] > 0) {
      arrivals.emplace_back(-logarithm(1 - key.unit(unit)) / plan_.chances[unit], unit);
    }
  }
  const auto end =
      arrivals.begin() + static_cast<ptrdiff_t>(std::min<size_t>(plan_.draws, arrivals.size()));
  std::nth_element(arrivals.begin(), end, arrivals.end());
  for (auto arrival = arrivals.begin(); arrival != end; ++arrival) counts[arrival->second] = 1;
}

}  // namespace weald
