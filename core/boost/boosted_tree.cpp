#include "boost/boosted_tree.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "grow/options.h"
#include "model/finish_tree.h"
#include "support/error.h"
#include "support/exponential.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

// Midway between the node's values, but never inside a bin: training rows that the tree did not
// sample go by their bins, and must go where a prediction would send them.
double place_threshold(const FrameColumn& column, const RankSplit& rule) {
  if (column.categorical || rule.right == kNoRank) return std::numeric_limits<double>::infinity();
  const double middle =
      threshold_between(column.greatest(rule.left), column.least(rule.right), 0.5);
  const uint32_t next = ranks_up_to(column, middle);
  if (column.least(next) > middle) return middle;
  return threshold_between(column.greatest(next - 1), column.least(next), 0.5);
}

Tree lay_out(const Frame& frame, const BoostedGrowth& growth, int gain_exponent,
             std::vector<uint32_t>& leaves) {
  PreTree pre_tree = growth.pre_tree;
  std::vector<double> thresholds;
  std::vector<double> weights((2 * pre_tree.splits.size()) + 2);
  double most_gain = 0;
  for (size_t i = 0; i < pre_tree.splits.size(); ++i) {
    const PreSplit& split = pre_tree.splits[i];
    thresholds.push_back(place_threshold(frame.column(split.rule.feature), split.rule));
    for (const size_t side : {0, 1})
      weights[split.children[side].slot()] = growth.side_weights[i][side];
    most_gain = std::max(most_gain, split.rule.gain);
  }
  // A Tree's gains are floats.
  const int shift = exponent_above(most_gain);
  for (PreSplit& split : pre_tree.splits) split.rule.gain = scaled(split.rule.gain, -shift);
  pre_tree.scale.gain_exponent = pre_tree.splits.empty() ? 0 : gain_exponent + shift;
  return lay_out_splits(frame, pre_tree, thresholds, weights, leaves);
}

// At each constrained split, the weighted mean of the leaves below bounds one side from above and
// the other from below. Bounds pass down, so the whole tree is monotone, and so is any sum of
// trees.
void impose_order(const Tree& tree, std::span<const int8_t> directions, double* values,
                  size_t stride) {
  std::vector<double> weights(tree.nodes());
  std::vector<double> means(tree.nodes());
  for (auto node = static_cast<uint32_t>(tree.nodes()); node-- > 0;) {
    const NodeRef at = tree.at(node);
    const size_t left = (2 * at.index) + 1;
    weights[node] = at.is_leaf ? tree.leaf_weights[at.index] : weights[left] + weights[left + 1];
    means[node] = at.is_leaf ? values[at.index * stride]
                             : (means[left] * (weights[left] / weights[node])) +
                                   (means[left + 1] * (weights[left + 1] / weights[node]));
  }
  std::vector<Bounds> bounds(tree.nodes());
  for (uint32_t node = 0; node < tree.nodes(); ++node) {
    const NodeRef at = tree.at(node);
    const auto bounded = [own = bounds[node]](double value) {
      return std::clamp(value, own.lower, own.upper);
    };
    if (at.is_leaf) {
      values[at.index * stride] = bounded(means[node]);
      continue;
    }
    const Split& split = tree.splits[at.index];
    const size_t left = (2 * at.index) + 1;
    bounds[left] = bounds[left + 1] = bounds[node];
    const int8_t direction = directions[split.feature()];
    if (direction == 0 || split.threshold == std::numeric_limits<double>::infinity()) continue;
    const double middle = bounded((bounded(means[left]) / 2) + (bounded(means[left + 1]) / 2));
    bounds[direction > 0 ? left : left + 1].upper = bounds[direction > 0 ? left + 1 : left].lower =
        middle;
  }
}

// Newton's step takes the curvature to be constant, but it may grow exponentially on the way. The
// loss then changes by at most H (exp d - 1 - d) - |G| d; and under the sigmoid, whose curvature is
// at most a quarter, by at most W d^2 / 8 - |G| d. A step stands if either is sure to keep a
// quarter of the second term. Otherwise it is cut to the minimum of the first bound. The softmax is
// bounded by half the sum of its classes' sigmoid losses at twice the step.
double safe_step(const TreeFinisher& round, const BoostedNode& leaf, size_t score, double step) {
  const Units& units = round.units;
  const Link link = round.objective.link;
  const double stretch = link == Link::kSoftmax ? 2 : 1;
  const double size = stretch * std::abs(step);
  const double ratio =
      scaled(std::abs(static_cast<double>(leaf.sums[score])) / units.mass(leaf.sums.data(), score),
             units.scores[score].step_exponent);
  // The series keeps tiny steps from being judged by rounding errors.
  const double growth = size < 0x1p-10 ? size * size * 0.501 : exponential(size) - 1 - size;
  if (growth <= 0.75 * ratio * size) return step;
  const double per_weight = scaled(std::abs(static_cast<double>(leaf.sums[score])) /
                                       static_cast<double>(units.layout.weight(leaf.sums.data())),
                                   units.scores[score].gradient_exponent - units.weight_exponent);
  if (link != Link::kExp && size / 8 <= 0.75 * per_weight) return step;
  return std::copysign(std::min(size, log_one_plus(ratio)) / stretch, step);
}

// Softplus is straight for large scales, where a step could pass through zero to no scale at all.
double lowest_scale_step(const TreeFinisher& round, const BoostedNode& leaf, size_t score) {
  double least = std::numeric_limits<double>::infinity();
  for (const uint32_t row : leaf.rows)
    least = std::min(least, round.scores[(score * round.data.rows) + row]);
  return -std::max(5.0, least / 2);
}

double leaf_value(const TreeFinisher& round, const BoostedNode& leaf, size_t score,
                  QuantileFinder& quantiles) {
  const ScoreUnits& units = round.units.scores[score];
  const double mass = round.units.mass(leaf.sums.data(), score);
  if (mass == 0) return 0;  // the tree sampled no row
  double step = 0;
  if (round.units.kind == GainKind::kAbsolute) {
    const double quantile = quantiles.of_residuals(round.objective.output_of(score),
                                                   &round.scores[score * round.data.rows],
                                                   leaf.rows, round.objective.level_of(score));
    step = quantile * (mass / (mass + units.ridge)) * units.step;
  } else {
    step = scaled(static_cast<double>(-leaf.sums[score]) / (mass + units.ridge) * units.step,
                  units.step_exponent);
  }
  const double limit = round.start.step_limits[score];
  step = std::clamp(step * round.options.learning_rate, -limit, limit);
  if (round.objective.is_exponential()) step = safe_step(round, leaf, score, step);
  if (round.objective.is_scale(score) && step < -5)
    step = std::max(step, lowest_scale_step(round, leaf, score));
  return step / static_cast<double>(round.options.trees_per_round);
}

void store_values(std::vector<double> values, size_t width, Tree& tree) {
  if (width == 1) {
    tree.leaf_values = std::move(values);
    return;
  }
  if (values.size() > INT32_MAX)
    refuse("a tree's leaves hold more than ", INT32_MAX, " values; lower max_depth");
  for (uint32_t i = 0; i < values.size(); ++i) {
    tree.entry_columns.push_back(i % width);
    if (i % width == 0)
      tree.leaf_values.push_back(
          std::bit_cast<double>(Stretch{.first = i, .size = static_cast<uint32_t>(width)}));
  }
  tree.entry_values = std::move(values);
}

}  // namespace

Tree TreeFinisher::finish(const BoostedGrowth& growth, Crew& crew) const {
  std::vector<uint32_t> leaves;
  Tree tree = lay_out(frame, growth, units.gain_exponent, leaves);
  tree.weight_exponent = units.weight_exponent;
  for (const uint32_t leaf : leaves)
    tree.leaf_weights.push_back(
        std::max(1.0F, static_cast<float>(units.layout.weight(growth.leaves[leaf].sums.data()))));

  const size_t width = objective.scores;
  std::vector<double> values(leaves.size() * width);
  const size_t steps = units.kind == GainKind::kAbsolute ? 8 * data.rows * width : 0;
  crew.run(leaves.size(), steps, [&](size_t leaf, size_t /*member*/) {
    QuantileFinder quantiles(data);
    for (size_t score = 0; score < width; ++score)
      values[(leaf * width) + score] =
          leaf_value(*this, growth.leaves[leaves[leaf]], score, quantiles);
  });
  for (size_t score = 0; !options.directions.empty() && score < width; ++score) {
    if (!objective.is_scale(score)) impose_order(tree, options.directions, &values[score], width);
  }
  store_values(std::move(values), width, tree);
  return tree;
}

}  // namespace weald
