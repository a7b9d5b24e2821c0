#include "frame/levels.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "frame/spelling.h"
#include "support/bytes.h"
#include "support/settings.h"

namespace weald {

struct Levels::Spellings {
  static constexpr uint32_t kSeveral = UINT32_MAX;

  std::once_flag making;
  bool is_made = false;
  size_t words = 0;
  std::unordered_map<std::string, uint32_t> by_plain;  // the first level, if it is spelt otherwise
  std::unordered_map<uint64_t, uint32_t> by_loose;     // by checksum: the level, or kSeveral
};

const Levels::Spellings& Levels::spellings() const {
  Spellings& own = *spellings_;
  std::call_once(own.making, [&] {
    own.words = 0;
    own.by_loose.reserve(labels_.size());
    for (uint32_t level = 0; level < labels_.size(); ++level) {
      std::string plain = plain_spelling(labels_[level]);
      if (plain != labels_[level]) own.by_plain.try_emplace(plain, level);
      if (!parse_number(plain)) ++own.words;
      const auto entry =
          own.by_loose.try_emplace(checksum(loose_spelling(std::move(plain))), level).first;
      if (entry->second != level) entry->second = Spellings::kSeveral;
    }
    own.is_made = true;
  });
  return own;
}

Levels::Levels() : spellings_(std::make_shared<Spellings>()) {}

Levels::Levels(const Labels& labels, std::vector<uint8_t> once, double unknown_share)
    : once_(std::move(once)),
      unknown_share_(unknown_share),
      spellings_(std::make_shared<Spellings>()) {
  numbers_.reserve(labels.size());
  for (const std::string& label : labels) add(label);
  once_.resize(labels_.size());
}

uint32_t Levels::add(const std::string& label) {
  const auto [entry, added] = numbers_.try_emplace(label, static_cast<uint32_t>(labels_.size()));
  const uint32_t level = entry->second;
  if (!added) return level;
  labels_.push_back(label);
  if (spellings_.use_count() > 1 || spellings_->is_made) spellings_ = std::make_shared<Spellings>();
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
  const Spellings& other = spellings();
  const auto alike = in(other.by_loose, checksum(loose_spelling(plain_spelling(label))));
  if (!alike) return std::nullopt;
  const std::string plain = plain_spelling(label);
  if (*alike != Spellings::kSeveral)
    return spelt_alike(plain, plain_spelling(labels_[*alike])) ? alike : std::nullopt;
  const auto level = in(numbers_, plain);
  return level ? level : in(other.by_plain, plain);
}

bool Levels::are_mostly_words() const {
  return !labels_.empty() && 2 * spellings().words >= labels_.size();
}

}  // namespace weald
