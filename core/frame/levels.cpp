#include "frame/levels.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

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
      if (is_forgotten(level)) continue;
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

Levels::Levels(const Labels& labels, std::vector<Seen> seen, double unknown_share)
    : seen_(std::move(seen)),
      unknown_share_(unknown_share),
      spellings_(std::make_shared<Spellings>()) {
  numbers_.reserve(labels.size());
  for (const std::string& label : labels) {
    while (is_forgotten(labels_.size())) labels_.emplace_back();
    add(label);
  }
  seen_.resize(labels_.size());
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
  const size_t counted = seen_.size();
  for (size_t level = counted; level < rows_by_level.size(); ++level)
    seen_.push_back(rows_by_level[level] == 1 ? Seen::kOnce : Seen::kOften);
  if (counted > 0) return;
  // One more such row keeps the estimate above 0.
  unknown_share_ = (1 + static_cast<double>(std::ranges::count(seen_, Seen::kOnce))) /
                   std::accumulate(rows_by_level.begin(), rows_by_level.end(), 1.0);
}

std::vector<uint32_t> Levels::merge(const Levels& other) {
  std::vector<uint32_t> levels;
  seen_.resize(labels_.size());
  for (const std::string& label : other.labels_) {
    if (other.is_forgotten(levels.size())) {
      levels.push_back(static_cast<uint32_t>(levels.size()));  // no split names it
      continue;
    }
    const uint32_t level = add(label);
    // Two fits that each saw a label once may have seen the same row.
    if (level == seen_.size()) seen_.push_back(Seen::kOnce);
    if (!other.seen_once(levels.size())) seen_[level] = Seen::kOften;
    levels.push_back(level);
  }
  unknown_share_ = std::min(unknown_share_, other.unknown_share_);
  return levels;
}

std::optional<Levels> Levels::forgetting(const std::vector<bool>& needed) const {
  std::vector<Seen> seen = seen_;
  seen.resize(labels_.size());
  std::vector<uint32_t> spare;
  for (uint32_t level = 0; level < seen.size(); ++level) {
    if (seen[level] != Seen::kOnce || needed[level]) continue;
    spare.push_back(level);
    seen[level] = Seen::kOnceAndForgotten;
  }
  if (spare.empty()) return std::nullopt;
  const auto rest = [&] {
    Labels kept;
    for (size_t level = 0; level < seen.size(); ++level) {
      if (seen[level] != Seen::kOnceAndForgotten) kept.push_back(labels_[level]);
    }
    return kept;
  };
  // Forgetting must change no result. So a label stays if it would find another level instead, and
  // one word stays among numbers, since a column of numbers alone is exported with other codes.
  const Levels others(rest());
  const auto is_number = [](const std::string& label) {
    const std::optional<double> number = parse_number(label);
    return number && number_text(*number) == label;
  };
  bool lacks_word = !others.labels_.empty() && std::ranges::all_of(others.labels_, is_number);
  std::erase_if(spare, [&](uint32_t level) {
    const bool stays =
        (!others.labels_.empty() && others.find(labels_[level])) ||
        (lacks_word && !is_number(labels_[level]) && std::exchange(lacks_word, false));
    if (stays) seen[level] = Seen::kOnce;
    return stays;
  });
  if (spare.empty()) return std::nullopt;
  // unknown_share_ stands for the levels seen once, and the forgotten ones are now unknown too.
  const auto once = 1 + static_cast<double>(std::ranges::count(seen_, Seen::kOnce));
  const double share = unknown_share_ * (1 + (static_cast<double>(spare.size()) / once));
  return Levels(rest(), seen, std::min(share, 1.0));
}

Labels Levels::remembered_labels() const {
  Labels remembered;
  for (size_t level = 0; level < labels_.size(); ++level) {
    if (!is_forgotten(level)) remembered.push_back(labels_[level]);
  }
  return remembered;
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
  return !numbers_.empty() && 2 * spellings().words >= numbers_.size();
}

}  // namespace weald
