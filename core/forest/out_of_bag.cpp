#include "forest/out_of_bag.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "forest/score.h"
#include "model/predict.h"
#include "support/error.h"

namespace weald {
namespace {

constexpr size_t kMaskBytes = size_t{32} << 20;  // for the trees that are visited together

// Calls use(i, counts) with the bag of each members[i], from several threads.
void redraw_bags(std::span<const Member> members, Job& job,
                 const std::function<void(size_t, const std::vector<uint32_t>&)>& use) {
  std::vector<std::vector<uint32_t>> counts(job.workers(members.size()));
  for (size_t first = 0, end = 0; first < members.size(); first = end) {
    while (end < members.size() && members[end].plan == members[first].plan) ++end;
    const Bagger bagger(*members[first].plan);
    job.parallel_for(end - first, [&](size_t task, size_t worker) {
      const Member& member = members[first + task];
      bagger.draw(RandomKey::of_tree(member.seed, member.index), counts[worker], job);
      use(first + task, counts[worker]);
    });
  }
}

}  // namespace

void check_bags_match(const Model& model, size_t rows) {
  for (const Member& member : model.members) {
    if (member.plan->rows != rows) {
      refuse("out-of-bag results need the training rows: X has ", rows,
             " rows, but trees were fitted on ", member.plan->rows);
    }
  }
}

std::vector<std::vector<int64_t>> drawn_rows(const Model& model, Job& job) {
  std::vector<std::vector<int64_t>> rows(model.members.size());
  redraw_bags(model.members, job, [&](size_t i, const std::vector<uint32_t>& counts) {
    for (int64_t row = 0; row < std::ssize(counts); ++row)
      rows[i].insert(rows[i].end(), counts[row], row);
  });
  return rows;
}

void visit_out_of_bag(const Model& model, const RowSource& source, Job& job,
                      const std::function<void(const Arrivals&)>& visit) {
  check_bags_match(model, source.rows());
  const size_t words = (source.rows() + 63) / 64;
  const size_t together = std::max<size_t>(16, kMaskBytes / 8 / words);
  for (size_t first = 0; first < model.members.size(); first += together) {
    const auto members =
        std::span(model.members).subspan(first, std::min(together, model.members.size() - first));
    RowMasks bagged(members.size());
    redraw_bags(members, job, [&](size_t i, const std::vector<uint32_t>& counts) {
      bagged[i].resize(words);
      for (size_t row = 0; row < counts.size(); ++row)
        bagged[i][row / 64] |= static_cast<uint64_t>(counts[row] > 0) << (row % 64);
    });
    visit_leaves(model, members, source, bagged, job, [&](Arrivals arrivals) {
      arrivals.member += first;
      visit(arrivals);
    });
  }
}

OutOfBag score_out_of_bag(const Model& model, const RowSource& source, const Target& target,
                          Job& job) {
  const size_t width = model.outputs.width();
  const bool huge =
      std::ranges::any_of(target.values, [](double y) { return std::abs(y) > 1e290; });
  const double factor = huge ? kHeadroom : 1;
  OutOfBag result{.predictions = std::vector<double>(target.rows * width)};
  std::vector<uint32_t> trees(target.rows);
  visit_out_of_bag(model, source, job, [&](const Arrivals& arrivals) {
    add_leaf_values(model, arrivals, factor, width, result.predictions.data());
    for (const uint32_t row : arrivals.rows) ++trees[arrivals.first + row];
  });
  for (size_t row = 0; row < target.rows; ++row) {
    result.unscored_rows += static_cast<uint64_t>(trees[row] == 0);
    for (double& sum : std::span(&result.predictions[row * width], width)) {
      sum =
          trees[row] == 0 ? std::numeric_limits<double>::quiet_NaN() : sum / (trees[row] * factor);
    }
  }
  result.score = score(target, result.predictions);
  return result;
}

}  // namespace weald
