#include "forest/permutation_importance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <optional>

#include "forest/out_of_bag.h"
#include "forest/row_error.h"
#include "forest/unscored_rows.h"
#include "model/predict.h"
#include "support/error.h"

namespace weald {
namespace {

using Increases = std::vector<std::pair<uint32_t, double>>;  // by predictor

// A row is walked again only for the predictors on its own path, and only from where it first
// strays. One shuffle of the rows serves all predictors, each at its own offset.
template <class ValueAt>
class Shuffler {
 public:
  Shuffler(const Model& model, const Target& target, const Member& member, const ValueAt& value_at)
      : model_(model),
        target_(target),
        tree_(*member.tree),
        value_at_(value_at),
        key_(RandomKey::of_tree(member.seed, member.index).derive(Purpose::kShuffle)),
        prediction_(model.outputs.width()) {}

  // Adds the increases to `sums`, by predictor, times the rows' `weights` if there are any.
  void run(std::vector<uint32_t>& rows, std::span<const double> weights, std::vector<double>& sums,
           std::vector<size_t>& strayed, const Job& job) {
    key_.shuffle(rows);
    const RandomKey offsets = key_.branch(0);
    std::vector<std::pair<uint32_t, uint32_t>> path;  // a split and the side taken
    for (size_t i = 0; i < rows.size(); ++i) {
      job.throw_if_cancelled();
      const size_t row = rows[i];
      path.clear();
      NodeRef at = tree_.root();
      while (!at.is_leaf) {
        const Split& split = tree_.splits[at.index];
        path.emplace_back(at.index, side_of(tree_, split, value_at_(row, split.feature())));
        at = tree_.child(at.index, path.back().second);
      }
      const double error = leaf_error(at.index, row);
      const double weight = weights.empty() ? 1 : weights[row];
      for (const auto& [index, side] : path) {
        const uint32_t feature = tree_.splits[index].feature();
        if (strayed[feature] == i) continue;
        const size_t other = i + 1 + offsets.below(rows.size() - 1, feature);
        const double value =
            value_at_(rows[other < rows.size() ? other : other - rows.size()], feature);
        if (side_of(tree_, tree_.splits[index], value) == side) continue;
        strayed[feature] = i;
        const uint32_t leaf = descend(tree_.child(index, 1 - side), row, feature, value);
        sums[feature] += weight * (leaf_error(leaf, row) - error);
      }
    }
  }

 private:
  uint32_t descend(NodeRef at, size_t row, uint32_t feature, double value) const {
    while (!at.is_leaf) {
      const Split& split = tree_.splits[at.index];
      const double own = value_at_(row, split.feature());
      at = tree_.child(at.index, side_of(tree_, split, split.feature() == feature ? value : own));
    }
    return at.index;
  }

  double leaf_error(uint32_t leaf, size_t row) {
    std::ranges::fill(prediction_, 0);
    add_leaf_value(model_, tree_, leaf, 1, prediction_.data());
    return row_error(target_, row, prediction_.data(), 1);
  }

  const Model& model_;
  const Target& target_;
  const Tree& tree_;
  const ValueAt& value_at_;
  RandomKey key_;
  std::vector<double> prediction_;
};

// A favoured row is seldom out of bag, and weighs more when it is: all the trees together give
// each row the same weight, and the mean tree's rows weigh 1 in all. An unscored row has weight 0.
std::vector<double> inverse_frequencies(const Model& model, const Target& target, Job& job) {
  std::vector<double> weights(target.rows);
  std::mutex mutex;
  redraw_bags(model.members, job, [&](size_t /*tree*/, const std::vector<uint32_t>& counts) {
    const std::scoped_lock lock(mutex);
    for (size_t row = 0; row < counts.size(); ++row)
      weights[row] += counts[row] == 0 && target.has(row) ? 1 : 0;
  });
  const auto scored = static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0.0));
  for (double& weight : weights) {
    if (weight > 0) weight = static_cast<double>(model.members.size()) / scored / weight;
  }
  return weights;
}

// Without `weights`, each tree takes the mean over its rows, and one that has none gets no entry.
template <class ValueAt>
std::vector<std::optional<Increases>> find_increases(const Model& model, const Target& target,
                                                     std::span<const double> weights,
                                                     const ValueAt& value_at, Job& job) {
  std::vector<std::optional<Increases>> by_tree(model.members.size());
  redraw_bags(model.members, job, [&](size_t tree, const std::vector<uint32_t>& counts) {
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < counts.size(); ++row) {
      if (counts[row] == 0 && target.has(row)) rows.push_back(row);
    }
    if (rows.empty() && weights.empty()) return;
    std::vector<double> sums(model.schema.columns);
    std::vector<size_t> strayed(sums.size(), SIZE_MAX);  // the last row that did, by predictor
    Shuffler(model, target, model.members[tree], value_at).run(rows, weights, sums, strayed, job);
    Increases& increases = by_tree[tree].emplace();
    const double divisor = weights.empty() ? static_cast<double>(rows.size()) : 1;
    for (uint32_t feature = 0; feature < sums.size(); ++feature) {
      if (sums[feature] != 0) increases.emplace_back(feature, sums[feature] / divisor);
    }
  });
  return by_tree;
}

}  // namespace

PermutationImportance permutation_importance(const Model& model, const Table& x,
                                             const Target& target, Job& job) {
  const RowSource source(model.schema, x);
  check_training_x(model, x);
  check_training_y(model, target);
  const std::vector<double> weights =
      favours_rows(model) ? inverse_frequencies(model, target, job) : std::vector<double>();
  std::string bias =
      bias_from_unscored(model, target, [&](size_t row) { return weights[row] == 0; });
  if (!bias.empty()) {
    const std::vector unknown(model.schema.columns, std::numeric_limits<double>::quiet_NaN());
    return {.mean = unknown, .standard_error = unknown, .bias = std::move(bias)};
  }
  BlockMemory memory;
  const RowBlock whole = x.sparse ? RowBlock{} : source.block(0, x.rows, memory);
  const auto by_tree =
      x.sparse ? find_increases(
                     model, target, weights,
                     [&](size_t row, size_t column) { return source.at(row, column); }, job)
               : find_increases(
                     model, target, weights,
                     [&](size_t row, size_t column) { return whole.at(row, column); }, job);
  const auto trees = static_cast<double>(std::ssize(by_tree) -
                                         std::count(by_tree.begin(), by_tree.end(), std::nullopt));
  if (trees == 0) refuse("no tree has a row out of bag");
  PermutationImportance result{
      .mean = std::vector<double>(model.schema.columns), .standard_error = {}, .bias = {}};
  std::vector<double> squares(model.schema.columns);
  for (const auto& increases : by_tree) {
    for (const auto& [feature, increase] : increases.value_or(Increases())) {
      result.mean[feature] += increase / trees;
      squares[feature] += increase * increase / trees;
    }
  }
  for (size_t feature = 0; feature < squares.size(); ++feature) {
    const double variance =
        std::max(squares[feature] - (result.mean[feature] * result.mean[feature]), 0.0);
    result.standard_error.push_back(trees > 1 ? std::sqrt(variance / (trees - 1))
                                              : std::numeric_limits<double>::quiet_NaN());
  }
  return result;
}

}  // namespace weald
