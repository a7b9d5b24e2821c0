#include "forest/shap.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "forest/shap_tour.h"
#include "model/predict.h"
#include "model/walk.h"
#include "support/quadrature.h"

namespace weald {
namespace {

using shap::kNoDepth;
using shap::Step;
using shap::Tour;

constexpr size_t kRows = 16;  // explained together, so that the work on each node is shared

// One column of the leaves' values. A pass skips the subtrees in which it is all zero.
struct Column {
  Column(const Model& model, const Tree& tree, const Tour& tour, size_t column)
      : values(tour.steps.size()), nonzero_before(1) {
    for (size_t i = 0; i < values.size(); ++i) {
      const NodeRef node = tour.steps[i].node;
      if (node.is_leaf && model.one_response()) {
        values[i] = tree.leaf_values[node.index];
      } else if (node.is_leaf) {
        tree.for_each_entry(node.index, [&](uint32_t own, double value) {
          values[i] += own == column ? value : 0;
        });
      }
      nonzero_before.push_back(nonzero_before.back() + static_cast<uint32_t>(values[i] != 0));
    }
  }

  std::vector<double> values;  // by step
  std::vector<uint32_t> nonzero_before;
};

// The arrays below hold a value for each point of the quadrature and each row. `follows` is s, as 0
// or 1, so that a choice between rows is a multiplication. A very deep tree takes its points in
// several passes, since memory would otherwise grow as its depth to the power 1.5.
class Explainer {
 public:
  Explainer(const Tree& tree, const Tour& tour, const Quadrature& rule)
      : tree_(tree),
        tour_(tour),
        rule_(rule),
        size_(std::clamp<size_t>(kMostValues / ((tour.depth + 1) * kRows), 1, rule.points.size()) *
              kRows),
        products_((tour.depth + 1) * size_),
        sums_(products_.size()),
        follows_((tour.depth + 1) * kRows),
        shares_(tour.depth + 1) {
    std::fill_n(products_.begin(), size_, 1.0);
    std::fill_n(follows_.begin(), kRows, 1.0);
    shares_[0] = 1;
  }

  // Adds `factor` times each row's contributions to out[row * row_stride + feature *
  // feature_stride].
  void explain(const RowBlock& block, size_t first, size_t rows, const Column& column,
               double factor, double* out, size_t row_stride, size_t feature_stride) {
    for (size_t done = 0; done < rule_.points.size(); done += points_.size()) {
      points_ = std::span(rule_.points)
                    .subspan(done, std::min(size_ / kRows, rule_.points.size() - done));
      weights_ = &rule_.weights[done];
      pass(block, first, rows, column, factor, out, row_stride, feature_stride);
    }
  }

 private:
  static constexpr size_t kMostValues = size_t{1} << 19;  // in products_: 4 MB

  void pass(const RowBlock& block, size_t first, size_t rows, const Column& column, double factor,
            double* out, size_t row_stride, size_t feature_stride) {
    std::vector<uint32_t> path;
    for (uint32_t next = 0; next < tour_.steps.size() || !path.empty();) {
      if (!path.empty() && next == tour_.steps[path.back()].end) {
        const Step& step = tour_.steps[path.back()];
        const std::array<double, kRows> gained = leave(step);
        double* own = out + (tree_.splits[step.split].feature() * feature_stride);
        for (size_t row = 0; row < rows; ++row) own[row * row_stride] += gained[row];
        path.pop_back();
      } else if (column.nonzero_before[tour_.steps[next].end] == column.nonzero_before[next]) {
        next = tour_.steps[next].end;
      } else {
        enter(tour_.steps[next], block, first, rows, column.values[next] * factor);
        path.push_back(next++);
      }
    }
  }

  // Level 0 stands for a predictor that has not been met: s = z = 1.
  static size_t level_before(const Step& step) {
    return step.earlier == kNoDepth ? 0 : step.earlier + 1;
  }

  void enter(const Step& step, const RowBlock& block, size_t first, size_t rows, double value) {
    const size_t level = step.depth + 1;
    const Split& split = tree_.splits[step.split];
    const double* __restrict before = &follows_[level_before(step) * kRows];
    double* __restrict follows = &follows_[level * kRows];
    for (size_t row = 0; row < rows; ++row) {
      follows[row] =
          before[row] *
          static_cast<double>(side_of(tree_, split, block.at(first + row, split.feature())) ==
                              step.side);
    }
    const double z = shares_[level] = step.share;
    const double old_z = shares_[level_before(step)];
    for (size_t point = 0; point < points_.size(); ++point) {
      const double t = points_[point];
      // The new f over the old, for a row that still follows, that strays here, and that had
      // strayed.
      const double per_old = 1 / (old_z + ((1 - old_z) * t));
      const double still = (z + ((1 - z) * t)) * per_old;
      const double strays = z * (1 - t) * per_old;
      const double strayed = z / old_z;
      const double* __restrict above = &products_[(step.depth * size_) + (point * kRows)];
      double* __restrict product = &products_[(level * size_) + (point * kRows)];
      double* __restrict sum = &sums_[(level * size_) + (point * kRows)];
      for (size_t row = 0; row < kRows; ++row) {
        product[row] =
            above[row] * ((follows[row] * still) + ((before[row] - follows[row]) * strays) +
                          ((1 - before[row]) * strayed));
        sum[row] = product[row] * value;
      }
    }
  }

  // Each edge credits its predictor with (s - z) / f for the leaves below, in place of what the
  // last edge above on that predictor will credit for them.
  std::array<double, kRows> leave(const Step& step) {
    const size_t level = step.depth + 1;
    const double* __restrict before = &follows_[level_before(step) * kRows];
    const double* __restrict follows = &follows_[level * kRows];
    const double z = step.share;
    const double old_z = shares_[level_before(step)];
    std::array<double, kRows> gained{};
    for (size_t point = 0; point < points_.size(); ++point) {
      const double t = points_[point];
      const double old_credit = (1 - old_z) / (old_z + ((1 - old_z) * t));
      const double still = weights_[point] * (((1 - z) / (z + ((1 - z) * t))) - old_credit);
      const double strays = weights_[point] * ((-1 / (1 - t)) - old_credit);
      const double* __restrict sum = &sums_[(level * size_) + (point * kRows)];
      double* __restrict above = &sums_[(step.depth * size_) + (point * kRows)];
      for (size_t row = 0; row < kRows; ++row) {
        gained[row] +=
            sum[row] * ((follows[row] * still) + ((before[row] - follows[row]) * strays));
        above[row] += sum[row];
      }
    }
    return gained;
  }

  const Tree& tree_;
  const Tour& tour_;
  const Quadrature& rule_;
  size_t size_;
  std::span<const double> points_;  // of this pass
  const double* weights_ = nullptr;
  // These are by level: the depth of the node entered.
  std::vector<double> products_;  // of f over the path
  std::vector<double> sums_;      // of v times that product, over the leaves below
  std::vector<double> follows_;
  std::vector<double> shares_;
};

// A forest is the mean of its trees, and a boosted model their sum.
double divisor(const Model& model) {
  return model.is_boosted() ? 1 : static_cast<double>(model.members.size());
}

}  // namespace

// Each task takes some rows through every tree, so sums are in tree order whatever the threads.
std::vector<double> shap_values(const Model& model, const Table& table, Job& job) {
  constexpr size_t kTaskRows = 16 * kRows;
  const RowSource source(model.schema, table);
  const size_t width = model.leaf_width();
  const size_t row_size = model.schema.columns * width;
  // Two classes' contributions are opposite, since their shares add up to 1.
  const bool mirrored = !model.is_boosted() && model.outputs.count == 1 && width == 2;
  const size_t workers = job.workers((table.rows + kRows - 1) / kRows);
  const size_t task_rows =
      std::min({source.most_rows(), kTaskRows, ((table.rows / workers / kRows) + 1) * kRows});
  const size_t tasks = (table.rows + task_rows - 1) / task_rows;
  std::vector<double> values(table.rows * row_size);
  std::vector<BlockMemory> memories(job.workers(tasks));
  job.parallel_for(tasks, [&](size_t task, size_t worker) {
    const size_t start = task * task_rows;
    const RowBlock block =
        source.block(start, std::min(task_rows, table.rows - start), memories[worker]);
    std::map<size_t, Quadrature> rules;
    for (const Member& member : model.members) {
      if (member.tree->splits.empty()) continue;
      const Tour tour(*member.tree, model.schema.columns);
      Explainer explainer(*member.tree, tour,
                          rules.try_emplace(tour.points(), tour.points()).first->second);
      for (size_t column = mirrored ? 1 : 0; column < width; ++column) {
        const Column own(model, *member.tree, tour, column);
        for (size_t first = 0; first < block.rows; first += kRows) {
          job.throw_if_cancelled();
          explainer.explain(block, first, std::min(kRows, block.rows - first), own,
                            1 / divisor(model), &values[((start + first) * row_size) + column],
                            row_size, width);
        }
      }
    }
  });
  for (size_t i = 0; mirrored && i < values.size(); i += 2) values[i] = -values[i + 1];
  return values;
}

std::vector<double> expected_values(const Model& model) {
  std::vector<double> means = model.boosting.base_scores;
  means.resize(model.leaf_width());
  for (const Member& member : model.members) {
    const Tree& tree = *member.tree;
    double weight = 0;
    for (const float each : tree.leaf_weights) weight += each;
    for (uint32_t leaf = 0; leaf < tree.leaf_weights.size(); ++leaf) {
      add_leaf_value(model, tree, leaf, tree.leaf_weights[leaf] / weight / divisor(model),
                     means.data());
    }
  }
  return means;
}

}  // namespace weald
