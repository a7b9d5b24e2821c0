// Gives one column's values their ranks, levels or bins. Holds scratch space, so keep one for many
// columns. T is float or double.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "frame/binning.h"
#include "frame/frame_column.h"
#include "frame/schema.h"
#include "support/settings.h"

namespace weald {

inline std::vector<uint32_t> rows_by_level(std::span<const uint32_t> ranks, const Levels& levels) {
  std::vector<uint32_t> rows(levels.labels().size());
  for (const uint32_t rank : ranks) {
    if (rank != kNoRank) ++rows[rank];
  }
  return rows;
}

template <class T>
class ColumnRanker {
 public:
  ColumnRanker(size_t most_bins, Arena& arena, const Job& job, bool keeps_values = true)
      : most_bins_(most_bins), keeps_values_(keeps_values), arena_(arena), presorter_(job) {}

  // Describes the values in `column` and returns their ranks, with kNoRank for missing ones.
  // `levels` is null unless the column is categorical; the values are then positions in `labels`,
  // or numbers if that is null. `masses` has one for each value if there is a limit on bins.
  uint32_t* rank(std::span<const T> values, std::span<const Mass> masses, Levels* levels,
                 const Labels* labels, FrameColumn& column) {
    presorter_.rank(values);
    const std::span ranks(presorter_.ranks(), values.size());
    column.float_values = sizeof(T) == sizeof(float);
    if (levels != nullptr) {
      number_levels(ranks, *levels, labels);
      column.distinct = static_cast<uint32_t>(levels->labels().size());
    } else if (most_bins_ > 0 && presorter_.distinct().size() > most_bins_) {
      merge_into_bins(ranks, masses, column);
    } else {
      const std::span<const T> distinct = presorter_.distinct();
      if (keeps_values_) {
        T* kept = arena_.take<T>(distinct.size());
        std::ranges::copy(distinct, kept);
        column.values = kept;
      }
      column.distinct = static_cast<uint32_t>(distinct.size());
    }
    const uint32_t last = std::max(column.distinct, 1U) - 1;
    const uint32_t last_bucket = presorter_.any_missing() ? 254 : 255;
    while (last >> column.shift > last_bucket) ++column.shift;
    if (presorter_.any_missing()) column.missing = ((last >> column.shift) + 1) << column.shift;
    return ranks.data();
  }

 private:
  void number_levels(std::span<uint32_t> ranks, Levels& levels, const Labels* labels) const {
    const std::span<const T> distinct = presorter_.distinct();
    std::vector<uint32_t> level_of(distinct.size(), kNoRank);
    for (uint32_t& rank : ranks) {
      if (rank == kNoRank) continue;
      if (level_of[rank] == kNoRank) {
        const T value = distinct[rank];
        level_of[rank] = levels.add(labels != nullptr ? (*labels)[static_cast<size_t>(value)]
                                                      : number_text(value));
      }
      rank = level_of[rank];
    }
  }

  void merge_into_bins(std::span<uint32_t> ranks, std::span<const Mass> masses,
                       FrameColumn& column) {
    const std::span<const T> distinct = presorter_.distinct();
    std::vector<Mass> by_rank(distinct.size());
    for (size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] != kNoRank) by_rank[ranks[i]] += masses[i];
    }
    const Bins bins(by_rank, most_bins_);
    const size_t count = std::max<size_t>(bins.lowest.size(), 1);  // rows of no weight need one too
    T* kept = arena_.take<T>(2 * count);
    for (size_t bin = 0; bin < count; ++bin) {
      kept[bin] = distinct[bins.lowest.empty() ? 0 : bins.highest[bin]];
      kept[count + bin] = distinct[bins.lowest.empty() ? 0 : bins.lowest[bin]];
    }
    for (uint32_t& rank : ranks) rank = rank == kNoRank ? rank : bins.bin_of[rank];
    column.values = kept;
    column.distinct = static_cast<uint32_t>(count);
    column.binned = true;
  }

  size_t most_bins_;
  bool keeps_values_;
  Arena& arena_;
  Presorter<T> presorter_;
};

}  // namespace weald
