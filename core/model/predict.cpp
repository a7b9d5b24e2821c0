#include "model/predict.h"

#include <algorithm>
#include <cmath>

#include "model/scores.h"
#include "model/tiled_sums.h"

namespace weald {
// Looking the leaves up first lets their cache misses overlap.
void add_leaf_values(const Model& model, const Arrivals& arrivals, double factor, double* sums) {
  const Tree& tree = arrivals.tree;
  const std::span rows = arrivals.rows;
  const size_t width = model.leaf_width();
  sums += arrivals.first * width;
  if (model.one_response()) {
    for (size_t i = 0; i < rows.size(); ++i)
      sums[rows[i]] += tree.leaf_values[tree.at(arrivals.ends[i]).index] * factor;
    return;
  }
  std::array<Stretch, kMostWalks> leaves;
  std::array<uint32_t, kMostWalks> mixed;
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    leaves[i] = std::bit_cast<Stretch>(tree.leaf_values[tree.at(arrivals.ends[i]).index]);
  for (uint32_t i = 0; i < rows.size(); ++i) {
    const uint32_t is_pure = leaves[i].size == 0 ? 1 : 0;
    sums[(rows[i] * width) + (leaves[i].first * is_pure)] += factor * is_pure;
    mixed[count] = i;
    count += 1 - is_pure;
  }
  for (const uint32_t i : std::span(mixed.data(), count)) {
    for (size_t at = leaves[i].first; at < size_t{leaves[i].first} + leaves[i].size; ++at)
      sums[(rows[i] * width) + tree.entry_columns[at]] += tree.entry_values[at] * factor;
  }
}

void add_trees(const Model& model, std::span<const Member> members, const RowSource& source,
               double factor, std::span<double> sums, Job& job) {
  if (factor == 1 && suits_tiles(model, members, source.rows()))
    return add_by_tiles(model, members, source, sums, job);
  visit_leaves(model, members, source, {}, job, [&](const Arrivals& arrivals) {
    add_leaf_values(model, arrivals, factor, sums.data());
  });
}

namespace {

std::vector<double> average_trees(const Model& model, const RowSource& source, Job& job) {
  const size_t width = model.outputs.width();
  const auto means = [&](double factor) {
    std::vector<double> sums(source.rows() * width);
    add_trees(model, model.members, source, factor, sums, job);
    for (double& sum : sums) sum /= static_cast<double>(model.members.size()) * factor;
    return sums;
  };
  std::vector<double> result = means(1);
  mend_overflow(result, [&] { return means(kHeadroom); });
  return result;
}

}  // namespace

std::vector<double> predict(const Model& model, const Table& table, Job& job) {
  if (model.is_boosted())
    return apply_link(model, raw_scores(model, table, {}, model.rounds(), job));
  return average_trees(model, RowSource(model.schema, table), job);
}

std::vector<int64_t> likeliest_classes(const Outputs& outputs,
                                       std::span<const double> probabilities) {
  std::vector<int64_t> classes;
  classes.reserve(probabilities.size() / outputs.width() * outputs.count);
  for (auto first = probabilities.begin(); first != probabilities.end();) {
    for (const Labels& labels : outputs.classes) {
      classes.push_back(std::max_element(first, first + std::ssize(labels)) - first);
      first += std::ssize(labels);
    }
  }
  return classes;
}

std::vector<int64_t> classify(const Model& model, const Table& table, Job& job) {
  constexpr size_t kMostProbabilities = size_t{1} << 22;  // 32 MB
  model.require_forest("classes from leaves' shares");
  const size_t step = std::max<size_t>(1, kMostProbabilities / model.outputs.width());
  RowSource source(model.schema, table);
  std::vector<int64_t> classes;
  for (size_t first = 0; first < table.rows; first += step) {
    source.narrow(first, std::min(step, table.rows - first));
    const std::vector<int64_t> own =
        likeliest_classes(model.outputs, average_trees(model, source, job));
    classes.insert(classes.end(), own.begin(), own.end());
  }
  return classes;
}

std::vector<int64_t> apply(const Model& model, const Table& table, Job& job) {
  const size_t trees = model.members.size();
  std::vector<int64_t> nodes(table.rows * trees);
  visit_leaves(
      model, model.members, RowSource(model.schema, table), {}, job, [&](const Arrivals& arrivals) {
        for (size_t i = 0; i < arrivals.rows.size(); ++i) {
          nodes[((arrivals.first + arrivals.rows[i]) * trees) + arrivals.member] = arrivals.ends[i];
        }
      });
  return nodes;
}

}  // namespace weald
