#include "boost/router.h"

#include <algorithm>
#include <ranges>

namespace weald {

Router Router::numeric(const BinnedRows& binned, uint32_t feature, uint32_t first_right,
                       bool missing_right) {
  const uint32_t end =
      missing_right ? binned.columns[feature].bins : binned.frame.column(feature).distinct;
  return {.feature = feature, .first = first_right, .count = end - first_right};
}

Router Router::categorical(const BinnedRows& binned, uint32_t feature,
                           std::span<const uint32_t> left_levels, bool missing_right) {
  Router router{.feature = feature, .sides = std::vector<uint8_t>(binned.columns[feature].bins, 1)};
  for (const uint32_t level : left_levels) router.sides[level] = 0;
  const FrameColumn& column = binned.frame.column(feature);
  if (column.any_missing() && !missing_right) router.sides[column.missing] = 0;
  return router;
}

uint32_t ranks_up_to(const FrameColumn& column, double threshold) {
  const auto ranks = std::views::iota(0U, column.distinct);
  return static_cast<uint32_t>(
      std::ranges::partition_point(
          ranks, [&](uint32_t rank) { return column.greatest(rank) <= threshold; }) -
      ranks.begin());
}

}  // namespace weald
