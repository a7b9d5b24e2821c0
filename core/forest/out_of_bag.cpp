#include "forest/out_of_bag.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "forest/fingerprint.h"
#include "forest/leaf_blocks.h"
#include "forest/report.h"
#include "forest/row_error.h"
#include "forest/score.h"
#include "forest/unscored_rows.h"
#include "model/predict.h"
#include "support/error.h"

namespace weald {
namespace {

void check_bags_match(const Model& model, size_t rows) {
  model.require_forest("out-of-bag results");
  if (model.training_sets.size() > 1)
    refuse(
        "out-of-bag results need one set of training rows, but the trees were fitted on several");
  if (model.training_sets[0]->rows != rows) {
    refuse("out-of-bag results need the training rows: X has ", rows,
           " rows, but the trees were fitted on ", model.training_sets[0]->rows);
  }
  if (std::ranges::all_of(model.members,
                          [](const Member& member) { return member.plan->draws == 0; })) {
    refuse("out-of-bag results need trees that were fitted with bootstrap on");
  }
}

// How many of the first trees leave too many rows unscored, and why if all of them do.
std::pair<size_t, std::string> biased_stages(const Model& model, const Target& target,
                                             const RowMasks& bags) {
  if (!favours_rows(model)) return {};
  std::vector<size_t> first_out(target.rows);
  for (size_t row = 0; row < target.rows; ++row) {
    size_t& tree = first_out[row];
    while (tree < bags.size() && ((bags[tree][row / 64] >> (row % 64)) & 1) != 0) ++tree;
  }
  const auto bias_at = [&](size_t tree) {
    return bias_from_unscored(model, target, [&](size_t row) { return first_out[row] > tree; });
  };
  std::vector<size_t> trees(bags.size());
  std::iota(trees.begin(), trees.end(), 0);
  const auto sound =
      std::ranges::partition_point(trees, [&](size_t tree) { return !bias_at(tree).empty(); });
  return {sound - trees.begin(), bias_at(trees.back())};
}

}  // namespace

void redraw_bags(std::span<const Member> members, Job& job,
                 const std::function<void(size_t, const std::vector<uint32_t>&)>& use) {
  std::map<const BagPlan*, Bagger> baggers;
  for (const Member& member : members) baggers.try_emplace(member.plan.get(), *member.plan);
  std::vector<std::vector<uint32_t>> counts(job.workers(members.size()));
  job.parallel_for(members.size(), [&](size_t i, size_t worker) {
    baggers.at(members[i].plan.get())
        .draw(RandomKey::of_tree(members[i].seed, members[i].index), counts[worker], job);
    use(i, counts[worker]);
  });
}

void check_training_x(const Model& model, const Table& x) {
  check_bags_match(model, x.rows);
  if (!model.training_sets[0]->matches_x(fingerprint(model.schema, x))) {
    refuse(
        "out-of-bag results need the training rows, in the same order, but X differs from what the "
        "trees were fitted on");
  }
}

void check_training_y(const Model& model, const Target& target) {
  check_bags_match(model, target.rows);
  if (target.outputs != model.outputs ||
      target.fingerprint() != model.training_sets[0]->fingerprint) {
    refuse(
        "out-of-bag results need the training rows, in the same order, but y differs from what the "
        "trees were fitted on");
  }
}

RowMasks bag_masks(std::span<const Member> members, size_t rows, Job& job) {
  RowMasks masks(members.size());
  redraw_bags(members, job, [&](size_t i, const std::vector<uint32_t>& counts) {
    masks[i].resize((rows + 63) / 64);
    for (size_t row = 0; row < rows; ++row)
      masks[i][row / 64] |= static_cast<uint64_t>(counts[row] > 0) << (row % 64);
  });
  return masks;
}

std::vector<std::vector<int64_t>> drawn_rows(const Model& model, Job& job) {
  std::vector<std::vector<int64_t>> rows(model.members.size());
  redraw_bags(model.members, job, [&](size_t i, const std::vector<uint32_t>& counts) {
    for (int64_t row = 0; row < std::ssize(counts); ++row)
      rows[i].insert(rows[i].end(), counts[row], row);
  });
  return rows;
}

OutOfBagCurve out_of_bag_curve(const Model& model, const Table& x, const Target& target, Job& job) {
  check_training_x(model, x);
  check_training_y(model, target);
  const RowSource source(model.schema, x);
  const size_t trees = model.members.size();
  const size_t width = model.outputs.width();
  struct Point {
    double error = 0;
    double rows = 0;
  };
  const RowMasks bags = bag_masks(model.members, x.rows, job);
  std::vector by_task(count_leaf_blocks(model, source), std::vector<Point>(trees));
  for_each_leaf_block(model, source, bags, job, [&](const LeafBlock& block) {
    std::vector<double> sums(block.rows * width);
    std::vector<double> votes(block.rows);
    std::vector<double> errors(block.rows);
    for (size_t tree = 0; tree < trees; ++tree) {
      Point& point = by_task[block.number][tree];
      for (size_t row = 0; row < block.rows; ++row) {
        if (block.node(tree, row) != kSkipped && target.has(block.first + row)) {
          const Tree& own = *model.members[tree].tree;
          add_leaf_value(model, own, own.at(block.node(tree, row)).index, 1, &sums[row * width]);
          errors[row] = row_error(target, block.first + row, &sums[row * width], 1 / ++votes[row]);
        }
        point = {.error = point.error + errors[row],
                 .rows = point.rows + std::min(votes[row], 1.0)};
      }
    }
  });
  const auto [biased, bias] = biased_stages(model, target, bags);
  std::vector<double> curve(trees, std::numeric_limits<double>::quiet_NaN());
  for (size_t tree = biased; tree < trees; ++tree) {
    Point sum;
    for (const auto& points : by_task)
      sum = {.error = sum.error + points[tree].error, .rows = sum.rows + points[tree].rows};
    if (sum.rows > 0) curve[tree] = sum.error / sum.rows;
  }
  return {.errors = std::move(curve), .bias = bias};
}

OutOfBag score_out_of_bag(const Model& model, const Table& x, const Target& target, Job& job) {
  OutOfBag result;
  result.predictions = report(model, x, {.out_of_bag = true}, false, job).predictions;
  const size_t width = model.outputs.width();
  const auto is_unscored = [&](size_t row) { return std::isnan(result.predictions[row * width]); };
  for (size_t row = 0; row < target.rows; ++row)
    result.unscored_rows += static_cast<uint64_t>(is_unscored(row));
  result.bias = bias_from_unscored(model, target, is_unscored);
  result.score = result.bias.empty() ? score(target, result.predictions)
                                     : std::numeric_limits<double>::quiet_NaN();
  return result;
}

}  // namespace weald
