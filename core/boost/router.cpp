#include "boost/router.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace weald {
namespace {

template <class Side>
size_t divide_by(std::span<const uint32_t> rows, uint32_t* left, uint32_t* right,
                 const Side& side_of) {
  size_t lefts = 0;
  size_t rights = 0;
#pragma GCC unroll 4
  for (const uint32_t row : rows) {
    const size_t side = side_of(row);
    left[lefts] = right[rights] = row;
    lefts += 1 - side;
    rights += side;
  }
  return lefts;
}

Router router_of(const BinnedRows& binned, const Tree& tree, const Split& split) {
  const FrameColumn& column = binned.frame.column(split.feature());
  const bool missing_right = split.has(Split::kMissingGoesRight);
  if (!split.categorical())
    return Router::numeric(binned, split.feature(), ranks_up_to(column, split.threshold),
                           missing_right);
  return Router::categorical(binned, split.feature(),
                             tree.left_levels(split).levels(column.distinct), missing_right);
}

// One thread's blocks of rows, each divided again and again while it stays in the cache.
class BlockRouter {
 public:
  BlockRouter(const BinnedRows& binned, const Tree& tree, std::span<const Router> routers,
              size_t width, double* scores)
      : binned_(binned), tree_(tree), routers_(routers), width_(width), scores_(scores) {}

  void add(const Portion& block) {
    uint32_t* all = rows_.reserve(block.size());
    uint32_t* spare = spare_.reserve(block.size());
    std::iota(all, all + block.size(), static_cast<uint32_t>(block.first));
    for (open_.emplace_back(tree_.root(), std::span(all, block.size())); !open_.empty();) {
      const auto [node, rows] = open_.back();
      open_.pop_back();
      if (node.is_leaf) {
        add_leaf(node.index, rows);
      } else if (!rows.empty()) {
        const size_t lefts = routers_[node.index].divide(binned_, rows, rows.data(), spare);
        std::copy_n(spare, rows.size() - lefts, rows.data() + lefts);
        open_.emplace_back(tree_.child(node.index, 1), rows.subspan(lefts));
        open_.emplace_back(tree_.child(node.index, 0), rows.first(lefts));
      }
    }
  }

 private:
  void add_leaf(size_t leaf, std::span<const uint32_t> rows) const {
    const double* values =
        width_ == 1 ? &tree_.leaf_values[leaf] : &tree_.entry_values[leaf * width_];
    for (size_t score = 0; score < width_; ++score) {
      double* own = scores_ + (score * binned_.frame.rows());
      const double value = values[score];
      for (const uint32_t row : rows) own[row] += value;
    }
  }

  const BinnedRows& binned_;
  const Tree& tree_;
  std::span<const Router> routers_;
  size_t width_;
  double* scores_;
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> spare_;
  std::vector<std::pair<NodeRef, std::span<uint32_t>>> open_;
};

}  // namespace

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

size_t Router::divide(const BinnedRows& binned, std::span<const uint32_t> rows, uint32_t* left,
                      uint32_t* right) const {
  if (binned.frame.is_sparse())
    return divide_by(rows, left, right,
                     [&](size_t row) { return side(binned.listed_bin(feature, row)); });
  const FrameColumn& column = binned.frame.column(feature);
  const RankView ranks{column.ranks, column.width, column.mask};
  if (!sides.empty())
    return divide_by(rows, left, right,
                     [ranks, table = sides.data()](size_t row) { return table[ranks[row]]; });
  if (column.width > 1)
    return divide_by(rows, left, right, [&](size_t row) { return side(ranks[row]); });
  return divide_by(rows, left, right,
                   [bins = column.ranks, from = first, size = count](size_t row) {
                     return bins[row] - from < size;
                   });
}

uint32_t ranks_up_to(const FrameColumn& column, double threshold) {
  const auto ranks = std::views::iota(0U, column.distinct);
  return static_cast<uint32_t>(
      std::ranges::partition_point(
          ranks, [&](uint32_t rank) { return column.greatest(rank) <= threshold; }) -
      ranks.begin());
}

void add_to_training_scores(const BinnedRows& binned, const Tree& tree, size_t width,
                            double* scores, Crew& crew) {
  std::vector<Router> routers;
  routers.reserve(tree.splits.size());
  for (const Split& split : tree.splits) routers.push_back(router_of(binned, tree, split));
  const size_t rows = binned.frame.rows();
  const size_t steps = rows * (tree.depth() + width);
  const size_t parts = crew.parts(steps);
  const size_t blocks = (rows / parts / std::max<size_t>(4096, 32 * routers.size())) + 1;
  crew.run(parts, steps, [&](size_t part, size_t /*member*/) {
    BlockRouter router(binned, tree, routers, width, scores);
    for (size_t block = 0; block < blocks; ++block)
      router.add({rows, (part * blocks) + block, parts * blocks});
  });
}

}  // namespace weald
