// The labels of one categorical predictor, and how a label finds its level.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "frame/table.h"

namespace weald {

// Unordered levels are numbered by first appearance in the training rows, so that neither their
// names nor the host's codes matter.
class Levels {
 public:
  // How often training saw a level. The numbers are part of the model format.
  enum class Seen : uint8_t { kOften, kOnce, kOnceAndForgotten };

  Levels();
  // `seen` is empty, or has an entry for each level; `labels` are then those not forgotten.
  explicit Levels(const Labels& labels, std::vector<Seen> seen = {}, double unknown_share = 1);

  uint32_t add(const std::string& label);
  // Takes the training rows that each level has. Levels that were counted before stay as they are,
  // and so does unknown_share() if there are any, since a warm start may see the same rows again.
  void count(std::span<const uint32_t> rows_by_level);
  // Adds the levels of another fit, and returns the number that each now has.
  std::vector<uint32_t> merge(const Levels& other);
  // Without the labels that were seen once and are not `needed`: they are then unknown. The other
  // levels keep their numbers. Returns nothing if there is no such label.
  std::optional<Levels> forgetting(const std::vector<bool>& needed) const;

  // Failing an exact match, a label finds the level with its plain spelling, or else the only one
  // that is spelt alike. See spelling.h.
  std::optional<uint32_t> find(const std::string& label) const;

  // By level. That of a forgotten level is empty.
  const Labels& labels() const { return labels_; }
  Labels remembered_labels() const;
  Seen seen(size_t level) const { return level < seen_.size() ? seen_[level] : Seen::kOften; }
  bool seen_once(size_t level) const { return seen(level) != Seen::kOften; }
  bool is_forgotten(size_t level) const { return seen(level) == Seen::kOnceAndForgotten; }
  // The expected share of new rows whose level is none of these: Good and Turing's estimate, which
  // is the share of training rows that were alone in their level. It is 1 if nothing was counted.
  double unknown_share() const { return unknown_share_; }
  // Whether a number that finds no level is more likely a code than a new level.
  bool are_mostly_words() const;

  bool operator==(const Levels& other) const { return labels_ == other.labels_; }

 private:
  // Made when a label first has no exact match, which spares training and loading. Copies share it.
  struct Spellings;
  const Spellings& spellings() const;

  Labels labels_;
  std::vector<Seen> seen_;
  double unknown_share_ = 1;
  std::unordered_map<std::string, uint32_t> numbers_;
  std::shared_ptr<Spellings> spellings_;
};

}  // namespace weald
