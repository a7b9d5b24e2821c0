#include "model/walk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace weald {
namespace {

// Without a branch, except for the rare list: a numeric split looks in an empty bit set.
inline bool is_listed(const Tree& tree, const Split& split, double value) {
  static constexpr uint32_t kNoLevels = 0;
  const auto level = static_cast<uint32_t>(static_cast<int32_t>(std::min(double{INT32_MAX}, std::max(-1.0, value))));
  const Stretch set = split.levels();
  if (split.has(Split::kLevelList)) [[unlikely]] {
    const uint32_t* first = tree.levels.data() + set.first;
    return std::binary_search(first, first + set.size, level);
  }
  const auto inside = static_cast<uintptr_t>(split.has(Split::kLevelBits) & (level / 32 < set.size));
  const auto none = reinterpret_cast<uintptr_t>(&kNoLevels);
  const uintptr_t word = reinterpret_cast<uintptr_t>(tree.levels.data()) + (4 * (uintptr_t{set.first} + (level / 32)));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): compilers turn a choice of pointers into a branch
  return ((*reinterpret_cast<const uint32_t*>(none + ((word - none) & -inside)) >> (level % 32)) & 1) != 0;
}

template <bool kCategorical>
inline uint32_t choose(const Tree& tree, const Split& split, double value) {
  const auto missing = static_cast<uint32_t>(std::isnan(value));
  const uint32_t missing_right = missing & (split.word / Split::kMissingGoesRight);
  const auto above = static_cast<uint32_t>(value > split.threshold);
  if constexpr (!kCategorical) return above | missing_right;
  const auto categorical = static_cast<uint32_t>(split.categorical());
  const auto unlisted = static_cast<uint32_t>(!is_listed(tree, split, value));
  return (above & ~categorical) | (categorical & unlisted & ~missing) | missing_right;
}

// `tree_of` and `row_of` map a walk to its tree and to the address of its row.
template <class T, bool kCategorical, class TreeOf, class RowOf>
void walk(size_t count, const TreeOf& tree_of, const RowOf& row_of, ptrdiff_t column_stride, End* __restrict ends) {
  struct Walk {
    uint32_t number;
    uint32_t split;
  };
  std::array<Walk, kMostWalks> walks;
  size_t live = 0;
  for (uint32_t number = 0; number < count; ++number) {
    ends[number] = 0;
    walks[live] = {number, 0};
    live += static_cast<size_t>(!tree_of(number).splits.empty());
  }
  while (live > 0) {
    size_t kept = 0;
    for (size_t i = 0; i < live; ++i) {
      const auto [number, index] = walks[i];
      const Tree& tree = tree_of(number);
      const Split* splits = tree.splits.data();
      const Split split = splits[index];
      T value;
      std::memcpy(&value, row_of(number) + (split.feature() * column_stride), sizeof value);
      const uint32_t side = choose<kCategorical>(tree, split, value);
      const uint32_t next = split.splits_before(side);
      __builtin_prefetch(splits + next);
      ends[number] = (2 * index) + 1 + side;
      walks[kept] = {number, next};
      kept += static_cast<size_t>(!split.is_leaf(side));
    }
    live = kept;
  }
}

template <class TreeOf, class RowOf>
void walk(size_t count, const TreeOf& tree_of, const RowOf& row_of, bool categorical, const RowBlock& block, End* ends) {
  if (categorical) {
    walk<double, true>(count, tree_of, row_of, block.column_stride, ends);
  } else if (block.is_float) {
    walk<float, false>(count, tree_of, row_of, block.column_stride, ends);
  } else {
    walk<double, false>(count, tree_of, row_of, block.column_stride, ends);
  }
}

}  // namespace

uint32_t side_of(const Tree& tree, const Split& split, double value) { return choose<true>(tree, split, value); }

void walk_rows(const Tree& tree, bool categorical, const RowBlock& block, std::span<const uint32_t> rows, End* ends) {
  std::array<const char*, kMostWalks> addresses;
  for (size_t i = 0; i < rows.size(); ++i) addresses[i] = block.data + (rows[i] * block.row_stride);
  walk(rows.size(), [&](size_t /*walk*/) -> const Tree& { return tree; }, [&](size_t i) { return addresses[i]; }, categorical, block, ends);
}

void walk_trees(std::span<const Member> members, bool categorical, const RowBlock& block, size_t row, End* ends) {
  const char* address = block.data + (static_cast<ptrdiff_t>(row) * block.row_stride);
  walk(members.size(), [&](size_t i) -> const Tree& { return *members[i].tree; }, [=](size_t /*walk*/) { return address; }, categorical, block, ends);
}

}  // namespace weald
