// A thread for each row adds up the trees in order, so that its sums equal the CPU's.
#include "predict.h"

namespace weald::gpu {
namespace {

WEALD_SHARED double reach_leaf(const TreeArrays& tree, const Matrix& x, size_t row) {
  if (tree.split_count == 0) return tree.leaf_values[0];
  for (uint32_t at = 0;;) {
    const Split split = tree.splits[at];
    const uint32_t side = split.side_of(read(x, row, split.feature()), tree.levels);
    const uint32_t before = split.splits_before(side);
    if (split.is_leaf(side)) return tree.leaf_values[(2 * at) + 1 + side - before];
    at = before;
  }
}

// Calls visit(column, value) for each entry of a leaf, and returns the column of the greatest.
template <class Visit>
WEALD_SHARED uint32_t visit_leaf(const Trees& all, const TreeArrays& tree, double leaf,
                                 const Visit& visit) {
  const Stretch entries = all.one_response ? Stretch{0, 0} : as<Stretch>(leaf);
  if (entries.size == 0) {
    visit(entries.first, all.one_response ? leaf : 1.0);
    return entries.first;
  }
  uint32_t greatest = entries.first;
  for (uint32_t i = entries.first; i < entries.first + entries.size; ++i) {
    visit(tree.entry_columns[i], tree.entry_values[i]);
    if (tree.entry_values[i] > tree.entry_values[greatest]) greatest = i;
  }
  return tree.entry_columns[greatest];
}

WEALD_SHARED void score_row(const Trees& all, const Matrix& x, const Scores& scores, size_t row) {
  double* means = scores.means + (row * all.width);
  int32_t* votes = scores.votes != nullptr ? scores.votes + (row * all.width) : nullptr;
  for (size_t column = 0; column < all.width; ++column) {
    means[column] = 0;
    if (votes != nullptr) votes[column] = 0;
  }
  for (size_t i = 0; i < all.count; ++i) {
    const uint32_t vote =
        visit_leaf(all, all.trees[i], reach_leaf(all.trees[i], x, row),
                   [=](uint32_t column, double value) { means[column] += value; });
    if (votes != nullptr) ++votes[vote];
  }
  for (size_t column = 0; column < all.width; ++column) {
    double factor = 1;
    if (exponent_above(means[column]) > 1024) {
      factor = all.headroom;
      means[column] = 0;
      for (size_t i = 0; i < all.count; ++i) {
        visit_leaf(all, all.trees[i], reach_leaf(all.trees[i], x, row),
                   [=](uint32_t own, double value) {
                     if (own == column) means[column] += value * factor;
                   });
      }
    }
    means[column] /= static_cast<double>(all.count) * factor;
  }
}

void score_rows(Stream& stream, Trees all, Matrix x, Scores scores) {
  stream.each(x.rows, [=] WEALD_SHARED(size_t row) { score_row(all, x, scores, row); });
}

// Calls visit(pointer, size) for each array.
template <class Visit>
void for_each_array(std::vector<TreeArrays>& trees, const Visit& visit) {
  for (TreeArrays& tree : trees) {
    visit(tree.splits, tree.split_count);
    visit(tree.levels, tree.level_count);
    visit(tree.leaf_values, tree.split_count + 1);
    visit(tree.entry_columns, tree.entry_count);
    visit(tree.entry_values, tree.entry_count);
  }
}

size_t aligned(size_t bytes) { return (bytes + 15) / 16 * 16; }

}  // namespace

Forest::Forest(const Trees& trees) : trees_(trees) {
  std::vector<TreeArrays> list(trees.trees, trees.trees + trees.count);
  size_t bytes = 0;
  for_each_array(list, [&](auto* array, size_t size) { bytes += aligned(size * sizeof *array); });
  char* next = arrays_.reserve(bytes);
  for_each_array(list, [&]<class T>(const T*& array, size_t size) {
    T* copy = reinterpret_cast<T*>(next);
    stream_.upload(copy, array, size);
    array = copy;
    next += aligned(size * sizeof(T));
  });
  trees_.trees = stream_.upload(list_, list.data(), list.size());
}

void Forest::score(const Matrix& rows, const Scores& scores) {
  const Matrix x = bring(stream_, rows, rows_);
  if (rows.on_gpu) {
    score_rows(stream_, trees_, x, scores);
    stream_.wait();
    return;
  }
  const size_t size = rows.rows * trees_.width;
  const size_t votes = scores.votes != nullptr ? size : 0;
  score_rows(stream_, trees_, x,
             {means_.reserve(size), votes > 0 ? votes_.reserve(votes) : nullptr});
  stream_.download(scores.means, means_.data(), size);
  stream_.download(scores.votes, votes_.data(), votes);
}

}  // namespace weald::gpu
