// Sends training rows through splits: a list of rows through one, or neighbouring rows through all
// of a small tree.
#pragma once

#include <array>

#include "boost/boost_kernels.h"
#include "support/vector.h"

WEALD_KERNELS_BEGIN

// goes_right(read(row)) must be true or false for a number, and a mask for Words. No store reaches
// past the rows already read, so `left` may be `rows`.
template <class Read, class GoesRight>
WEALD_INLINE size_t divide_by(std::span<const uint32_t> rows, uint32_t* left, uint32_t* right,
                              const Read& read, const GoesRight& goes_right) {
  size_t rights = 0;
  size_t i = 0;
  for (; i + kWords <= rows.size(); i += kWords) {
    const auto own = load<Words>(&rows[i]);
    const uint32_t sides =
        mask_bits(goes_right(gather<Words>([&](size_t lane) { return read(rows[i + lane]); })));
    store(left + i - rights, compress(own, sides ^ ((1U << kWords) - 1)));
    store(right + rights, compress(own, sides));
    rights += std::popcount(sides);
  }
  for (; i < rows.size(); ++i) {
    const uint32_t row = rows[i];
    left[i - rights] = right[rights] = row;
    rights += static_cast<size_t>(goes_right(read(row)));
  }
  return rows.size() - rights;
}

inline size_t divide_rows(const BinnedRows& binned, const Router& router,
                          std::span<const uint32_t> rows, uint32_t* left, uint32_t* right) {
  const FrameColumn& column = binned.frame.column(router.feature);
  const RankView ranks{column.ranks, column.width, column.mask};
  const auto is_set = [](auto side) { return side != 0; };
  if (binned.frame.is_sparse()) {
    return divide_by(
        rows, left, right,
        [&](size_t row) { return router.side(binned.listed_bin(router.feature, row)); }, is_set);
  }
  if (!router.sides.empty()) {
    return divide_by(
        rows, left, right,
        [ranks, sides = router.sides.data()](size_t row) -> uint32_t { return sides[ranks[row]]; },
        is_set);
  }
  return divide_by(
      rows, left, right, [ranks](size_t row) { return ranks.unmasked(row); },
      [mask = column.mask, first = router.first, count = router.count](auto bin) {
        return (bin & mask) - first < count;
      });
}

// Every row meets every split, which beats dividing lists because a vector holds many bytes.
inline void find_nodes(const BinnedRows& binned, std::span<const ByteSplit> splits, size_t first,
                       size_t rows, uint8_t* __restrict nodes) {
  std::fill_n(nodes, rows, 0);
  std::array<uint8_t, kRoutedRows> sides;
  for (const auto [router, node, left] : splits) {
    const FrameColumn& column = binned.frame.column(router->feature);
    const uint8_t* __restrict bins = column.ranks + first;
    auto from = static_cast<uint8_t>(router->first);
    auto count = static_cast<uint8_t>(router->count);
    if (!router->sides.empty() || column.width > 1) {
      const RankView ranks{column.ranks, column.width, column.mask};
      for (size_t i = 0; i < rows; ++i)
        sides[i] = static_cast<uint8_t>(router->side(ranks[first + i]));
      bins = sides.data();
      from = count = 1;
    }
    for (size_t i = 0; i < rows; ++i) {
      const auto child =
          static_cast<uint8_t>(left + (static_cast<uint8_t>(bins[i] - from) < count ? 1 : 0));
      nodes[i] = nodes[i] == node ? child : nodes[i];
    }
  }
}

WEALD_KERNELS_END
