#include "sampling/bag.h"

#include <algorithm>

namespace weald {

Bagger::Bagger(const BagPlan& plan) : rows_(plan.rows), draws_(plan.draws) {
  if (plan.chances.empty()) return;
  const auto likeliest = std::ranges::max_element(plan.chances);
  double sum = 0;
  for (const double chance : plan.chances) sum += chance / *likeliest;
  // Rounding can leave a slot unpaired. Its alias must then still be a row that may be drawn.
  const auto fallback = static_cast<uint32_t>(likeliest - plan.chances.begin());
  std::vector<uint32_t> under;
  std::vector<uint32_t> over;
  for (uint32_t row = 0; row < rows_; ++row) {
    slots_.push_back({plan.chances[row] / *likeliest * static_cast<double>(rows_) / sum, fallback});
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
  constexpr uint64_t kStretch = 1 << 20;  // between looks at the job
  counts.assign(rows_, draws_ == 0 ? 1 : 0);
  const RandomKey key = tree.derive(Purpose::kBag);
  for (uint64_t first = 0; first < draws_; first += kStretch) {
    job.throw_if_cancelled();
    for (uint64_t draw = first; draw < std::min(draws_, first + kStretch); ++draw) {
      uint64_t row = key.below(rows_, 2 * draw);
      if (!slots_.empty() && key.unit((2 * draw) + 1) >= slots_[row].own) row = slots_[row].alias;
      ++counts[row];
    }
  }
}

}  // namespace weald
