#include "frame/levels.h"

#include <algorithm>
#include <numeric>

#include "frame/spelling.h"
#include "support/bytes.h"
#include "support/settings.h"

namespace weald {

Levels::Levels(const Labels& labels, std::vector<uint8_t> once, double unknown_share)
    : once_(std::move(once)), unknown_share_(unknown_share) {
  numbers_.reserve(labels.size());
  for (const std::string& label : labels) add(label);
  once_.resize(labels_.size());
}

uint32_t Levels::add(const std::string& label) {
  const auto [entry, added] = numbers_.try_emplace(label, static_cast<uint32_t>(labels_.size()));
  const uint32_t level = entry->second;
  if (!added) return level;
  labels_.push_back(label);
  const std::string plain = plain_spelling(label);
  const std::string loose = loose_spelling(plain);
  if (plain != label) by_plain_.try_emplace(checksum(plain), level);
  if (loose != label) {
    const auto [alike, is_first] = by_loose_.try_emplace(checksum(loose), level);
    if (!is_first) alike->second = kSeveral;
  }
  if (!parse_number(plain)) ++words_;
  return level;
}

void Levels::count(std::span<const uint32_t> rows_by_level) {
  const size_t counted = once_.size();
  for (size_t level = counted; level < rows_by_level.size(); ++level)
    once_.push_back(rows_by_level[level] == 1 ? 1 : 0);
  if (counted > 0) return;
  // One more such row keeps the estimate above 0.
  unknown_share_ = (1 + static_cast<double>(std::ranges::count(once_, 1))) /
                   std::accumulate(rows_by_level.begin(), rows_by_level.end(), 1.0);
}

std::vector<uint32_t> Levels::merge(const Levels& other) {
  std::vector<uint32_t> levels;
  once_.resize(labels_.size());
  for (const std::string& label : other.labels_) {
    const uint32_t level = add(label);
    // Two fits that each saw a label once may have seen the same row.
    if (level == once_.size()) once_.push_back(1);
    if (!other.seen_once(levels.size())) once_[level] = 0;
    levels.push_back(level);
  }
  unknown_share_ = std::min(unknown_share_, other.unknown_share_);
  return levels;
}

std::optional<uint32_t> Levels::find(const std::string& label) const {
  const auto in = [](const auto& levels, const auto& key) -> std::optional<uint32_t> {
    const auto found = levels.find(key);
    return found == levels.end() ? std::nullopt : std::optional(found->second);
  };
  if (const auto exact = in(numbers_, label)) return exact;
  const std::string plain = plain_spelling(label);
  if (const auto level = plain == label ? std::nullopt : in(numbers_, plain)) return level;
  const auto respelt = in(by_plain_, checksum(plain));
  if (respelt && plain_spelling(labels_[*respelt]) == plain) return respelt;

  const std::string loose = loose_spelling(plain);
  std::optional<uint32_t> level = in(by_loose_, checksum(loose));
  if (const auto same = loose == label ? std::nullopt : in(numbers_, loose))
    level = level ? kSeveral : *same;
  if (!level || *level == kSeveral || !spelt_alike(plain, plain_spelling(labels_[*level])))
    return std::nullopt;
  return level;
}

}  // namespace weald
