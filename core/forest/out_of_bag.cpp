#include "forest/out_of_bag.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "forest/leaf_blocks.h"
#include "forest/report.h"
#include "forest/row_error.h"
#include "forest/score.h"
#include "model/predict.h"
#include "support/error.h"

namespace weald {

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

void check_training_rows(const Model& model, const Target& target) {
  check_bags_match(model, target.rows);
  if (target.outputs != model.outputs ||
      target.fingerprint() != model.training_sets[0]->fingerprint) {
    refuse(
        "out-of-bag results need the training rows, in the same order, but y differs from what the "
        "trees were fitted on");
  }
}

RowMasks bag_masks(const Model& model, std::span<const Member> members, size_t rows, Job& job) {
  check_bags_match(model, rows);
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

std::vector<double> out_of_bag_curve(const Model& model, const Table& x, const Target& target,
                                     Job& job) {
  check_training_rows(model, target);
  const RowSource source(model.schema, x);
  const size_t trees = model.members.size();
  const size_t width = model.outputs.width();
  struct Point {
    double error = 0;
    double rows = 0;
  };
  std::vector<std::vector<Point>> by_block(count_leaf_blocks(model, source));
  for_each_leaf_block(
      model, source, bag_masks(model, model.members, x.rows, job), job,
      [&](const LeafBlock& block) {
        std::vector<double> sums(block.rows * width);
        std::vector<double> votes(block.rows);
        std::vector<double> errors(block.rows);
        for (size_t tree = 0; tree < trees; ++tree) {
          Point& point = by_block[block.number].emplace_back();
          for (size_t row = 0; row < block.rows; ++row) {
            if (block.node(tree, row) != kSkipped && target.has(block.first + row)) {
              const Tree& own = *model.members[tree].tree;
              add_leaf_value(model, own, own.at(block.node(tree, row)).index, 1,
                             &sums[row * width]);
              errors[row] =
                  row_error(target, block.first + row, &sums[row * width], 1 / ++votes[row]);
            }
            point = {.error = point.error + errors[row],
                     .rows = point.rows + std::min(votes[row], 1.0)};
          }
        }
      });
  std::vector<double> curve(trees);
  for (size_t tree = 0; tree < trees; ++tree) {
    Point sum;
    for (const auto& points : by_block)
      sum = {.error = sum.error + points[tree].error, .rows = sum.rows + points[tree].rows};
    curve[tree] = sum.rows > 0 ? sum.error / sum.rows : std::numeric_limits<double>::quiet_NaN();
  }
  return curve;
}

OutOfBag score_out_of_bag(const Model& model, const Table& x, const Target& target, Job& job) {
  OutOfBag result;
  result.predictions = report(model, x, {.out_of_bag = true}, false, job).predictions;
  for (size_t row = 0; row < target.rows; ++row) {
    result.unscored_rows +=
        static_cast<uint64_t>(std::isnan(result.predictions[row * model.outputs.width()]));
  }
  result.score = score(target, result.predictions);
  return result;
}

}  // namespace weald
