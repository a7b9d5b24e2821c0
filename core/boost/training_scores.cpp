#include "boost/training_scores.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "boost/boost_kernels.h"

namespace weald {
namespace {

Router router_of(const BinnedRows& binned, const Tree& tree, const Split& split) {
  const FrameColumn& column = binned.frame.column(split.feature());
  const bool missing_right = split.has(Split::kMissingGoesRight);
  if (!split.categorical())
    return Router::numeric(binned, split.feature(), ranks_up_to(column, split.threshold),
                           missing_right);
  return Router::categorical(binned, split.feature(),
                             tree.left_levels(split).levels(column.distinct), missing_right);
}

class TreeAdder {
 public:
  TreeAdder(const BinnedRows& binned, const Tree& tree, size_t width, double* scores)
      : binned_(binned), tree_(tree), width_(width), scores_(scores) {
    routers_.reserve(tree.splits.size());
    size_t lookups = 0;
    for (const Split& split : tree.splits) {
      routers_.push_back(router_of(binned, tree, split));
      lookups += static_cast<size_t>(split.categorical() ||
                                     binned.frame.column(split.feature()).width > 1);
    }
    if (binned.frame.is_sparse() || tree.nodes() > kByteNodes || lookups > tree.depth()) return;
    node_values_.resize(width * kByteNodes);
    for (uint32_t node = 0; node < tree.nodes(); ++node) {
      const NodeRef at = tree.at(node);
      if (!at.is_leaf)
        byte_splits_.push_back({.router = &routers_[at.index],
                                .node = static_cast<uint8_t>(node),
                                .left = static_cast<uint8_t>((2 * at.index) + 1)});
      for (size_t score = 0; at.is_leaf && score < width; ++score)
        node_values_[(score * kByteNodes) + node] = value(at.index, score);
    }
  }

  void add(const Portion& rows) const {
    node_values_.empty() ? add_by_lists(rows) : add_by_bytes(rows);
  }

 private:
  static constexpr size_t kByteNodes = 256;

  double value(size_t leaf, size_t score) const {
    return width_ == 1 ? tree_.leaf_values[leaf] : tree_.entry_values[(leaf * width_) + score];
  }
  double* scores_of(size_t score) const { return scores_ + (score * binned_.frame.rows()); }

  void add_by_bytes(const Portion& rows) const {
    std::array<uint8_t, kRoutedRows> nodes;
    for (size_t first = rows.first; first < rows.end; first += kRoutedRows) {
      const size_t size = std::min(kRoutedRows, rows.end - first);
      kernels_.find_nodes(binned_, byte_splits_, first, size, nodes.data());
      for (size_t score = 0; score < width_; ++score) {
        double* __restrict own = scores_of(score) + first;
        const double* __restrict values = &node_values_[score * kByteNodes];
#pragma GCC unroll 8
        for (size_t i = 0; i < size; ++i) own[i] += values[nodes[i]];
      }
    }
  }

  // A block of rows is divided again and again while it stays in the cache.
  void add_by_lists(const Portion& all) const {
    const size_t block = std::min(all.size(), std::max<size_t>(8192, 64 * routers_.size()));
    Buffer<uint32_t> order(block);
    Buffer<uint32_t> spare(block);
    std::vector<std::pair<NodeRef, std::span<uint32_t>>> open;
    for (size_t first = all.first; first < all.end; first += block) {
      open.emplace_back(tree_.root(), std::span(order.data(), std::min(block, all.end - first)));
      std::iota(open[0].second.begin(), open[0].second.end(), static_cast<uint32_t>(first));
      while (!open.empty()) {
        const auto [node, rows] = open.back();
        open.pop_back();
        if (node.is_leaf) {
          add_leaf(node.index, rows);
        } else if (!rows.empty()) {
          const size_t lefts =
              kernels_.divide(binned_, routers_[node.index], rows, rows.data(), spare.data());
          std::copy_n(spare.data(), rows.size() - lefts, rows.data() + lefts);
          open.emplace_back(tree_.child(node.index, 1), rows.subspan(lefts));
          open.emplace_back(tree_.child(node.index, 0), rows.first(lefts));
        }
      }
    }
  }

  void add_leaf(size_t leaf, std::span<const uint32_t> rows) const {
    for (size_t score = 0; score < width_; ++score) {
      double* own = scores_of(score);
      const double step = value(leaf, score);
      for (const uint32_t row : rows) own[row] += step;
    }
  }

  const BinnedRows& binned_;
  const Tree& tree_;
  const BoostKernels& kernels_ = boost_kernels();
  size_t width_;
  double* scores_;
  std::vector<Router> routers_;
  // These two are for a small tree only.
  std::vector<ByteSplit> byte_splits_;
  std::vector<double> node_values_;  // scores x kByteNodes
};

}  // namespace

void add_to_training_scores(const BinnedRows& binned, const Tree& tree, size_t width,
                            double* scores, Crew& crew) {
  const TreeAdder adder(binned, tree, width, scores);
  const size_t rows = binned.frame.rows();
  const size_t steps = rows * ((tree.depth() / 2) + width);
  const size_t parts = crew.parts(steps);
  crew.run(parts, steps, [&](size_t part, size_t /*member*/) { adder.add({rows, part, parts}); });
}

std::vector<uint32_t> training_leaves(const BinnedRows& binned, Tree tree, Crew& crew) {
  std::iota(tree.leaf_values.begin(), tree.leaf_values.end(), 0.0);
  std::vector<double> numbers(binned.frame.rows());
  add_to_training_scores(binned, tree, 1, numbers.data(), crew);
  return {numbers.begin(), numbers.end()};
}

}  // namespace weald
