#include "abc/abc_forest.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "frame/views.h"
#include "grow/leaf_litter.h"
#include "grow/thresholds.h"
#include "model/model.h"
#include "support/fixed_point.h"

namespace weald::abc {
namespace {

constexpr uint64_t kSeedTree = UINT64_MAX - 2;  // no tree has this index
constexpr int64_t kMostDefaultDraws = 100'000;
constexpr int64_t kMostNoiseColumns = 10'000;
// From this width on, reading thresholds from the table costs next to nothing beside the search.
constexpr size_t kCompactColumns = 256;

int64_t positive_or_default(const SettingsReader::Entry& entry) {
  return entry.empty() ? 0 : entry.whole(0, 1, INT32_MAX);
}

// Moves the rows whose value is at most the threshold to the front, and returns how many they are.
template <class T>
size_t send_left(const ColumnView& column, double threshold, std::span<uint32_t> rows,
                 uint32_t* __restrict spare) {
  const char* data = column.data;
  const ptrdiff_t stride = column.stride;
  size_t left = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    T value;
    std::memcpy(&value, data + (rows[i] * stride), sizeof value);
    rows[left] = spare[i - left] = rows[i];
    left += static_cast<size_t>(!(value > threshold));
  }
  std::copy_n(spare, rows.size() - left, rows.data() + left);
  return left;
}

// The rows go down the pre-tree together, so that no tree need be finished, and each split reads
// one column of the table where it lies.
Landings land(const Recipe& recipe, const PreTree& tree, const Table& table,
              std::vector<uint32_t> rows) {
  struct Group {
    NodeLink node;
    size_t first;
    size_t size;
  };
  std::vector<uint32_t> leaves(rows.size());
  std::vector<uint32_t> spare(rows.size());
  for (std::vector<Group> open{{tree.root, 0, rows.size()}}; !open.empty();) {
    const auto [node, first, size] = open.back();
    open.pop_back();
    if (node.is_leaf()) {
      std::fill_n(leaves.data() + first, size, node.index());
      continue;
    }
    const PreSplit& split = tree.splits[node.index()];
    const ColumnView& column = table.columns[split.rule.feature];
    const auto send = column.type == ValueType::kFloat32 ? send_left<float> : send_left<double>;
    const size_t left = send(column, threshold_of(recipe.frame, recipe.options, split.rule),
                             {rows.data() + first, size}, spare.data());
    if (left < size) open.push_back({split.children[1], first + left, size - left});
    if (left > 0) open.push_back({split.children[0], first, left});
  }
  return {.rows = std::move(rows), .leaves = std::move(leaves)};
}

std::vector<uint32_t> rows_left_out(std::span<const uint32_t> counts) {
  std::vector<uint32_t> rows(counts.size());
  size_t size = 0;
  for (uint32_t row = 0; row < counts.size(); ++row) {
    rows[size] = row;
    size += static_cast<size_t>(counts[row] == 0);
  }
  rows.resize(size);
  return rows;
}

std::vector<double> add_gains(const PreTree& tree, size_t columns, double weight) {
  std::vector<double> gains(columns);
  for (const PreSplit& split : tree.splits) gains[split.rule.feature] += split.rule.gain;
  for (double& gain : gains) gain = scaled(gain * weight, tree.scale.gain_exponent);
  return gains;
}

std::vector<size_t> list_positions(size_t statistics, const std::vector<size_t>& added) {
  std::vector<size_t> positions(statistics);
  std::iota(positions.begin(), positions.end(), 0);
  positions.insert(positions.end(), added.begin(), added.end());
  return positions;
}

}  // namespace

ForestOptions::ForestOptions(SettingsReader& reader)
    : trees(reader.take("n_estimators").whole(500, 1, kMostTrees)),
      seed(reader.take("random_state").whole(0, 0, INT64_MAX)),
      noise_columns(reader.take("noise_columns").whole(5, 0, kMostNoiseColumns)),
      draws(positive_or_default(reader.take("max_samples"))),
      node_size(positive_or_default(reader.take("min_node_size"))),
      max_features(reader.take("max_features").value) {
  count_candidates(max_features, 1);  // refuses a bad value before any work is done
}

ForestShape ForestOptions::main_shape(const Setting& candidates, int64_t leaf_size,
                                      bool whole) const {
  return {.max_features =
              std::holds_alternative<std::monostate>(max_features) ? candidates : max_features,
          .node_size = node_size > 0 ? node_size : leaf_size,
          .number = 0,
          .whole = whole};
}

Frame presort_columns(const Columns& columns, Job& job) {
  const Table& table = columns.simulated();
  return {table, Schema::of(table, std::nullopt), Binning(), job, table.width() >= kCompactColumns};
}

Predictors::Predictors(const Columns& columns, const Frame& presorted, size_t statistics,
                       const std::vector<size_t>& added)
    : positions(list_positions(statistics, added)),
      frame(presorted, positions),
      simulated(columns.simulated().select(positions)),
      observed(columns.observed().select(positions)) {
  for (const size_t position : positions) names.push_back(columns.names()[position]);
}

void stream_forest(const Predictors& predictors, const Target& target, const ForestOptions& options,
                   const ForestShape& shape, Job& job,
                   const std::function<TreeStep(const GrownTree&, TreeFindings)>& use) {
  const int64_t draws = options.draws > 0
                            ? options.draws
                            : std::min(static_cast<int64_t>(target.rows), kMostDefaultDraws);
  SettingsReader reader({{"bootstrap", true},
                         {"max_samples", draws},
                         {"max_features", shape.max_features},
                         {"min_samples_split", shape.node_size + 1}});
  const uint64_t seed =
      shape.number == 0
          ? options.seed
          : RandomKey::of_tree(options.seed, kSeedTree).below(INT64_MAX, shape.number);
  const TreeOptions tree_options(reader, predictors.frame.schema(), target);
  const Sampling sampling(reader, target, {}, {}, {}, seed);
  const Table& observed = predictors.observed;
  const WantedRows wanted{.count = observed.rows, .value = [&](size_t row, size_t column) {
                            double value = 0;
                            read_values(observed.columns[column], row, 1, &value, 1);
                            return value;
                          }};
  const Recipe recipe{.frame = predictors.frame,
                      .target = target,
                      .options = tree_options,
                      .sampling = sampling,
                      .seed = seed,
                      .wanted = shape.whole ? nullptr : &wanted};
  std::vector<uint32_t> observations(observed.rows);
  std::iota(observations.begin(), observations.end(), 0);
  stream_trees(recipe, options.trees, job, [&](const GrownTree& grown) {
    TreeFindings findings;
    findings.observed = land(recipe, grown.pre_tree, observed, observations);
    if (shape.whole) {
      findings.out_of_bag =
          land(recipe, grown.pre_tree, predictors.simulated, rows_left_out(grown.counts));
      findings.gains = add_gains(grown.pre_tree, predictors.names.size(),
                                 static_cast<double>(draws) / static_cast<double>(options.trees));
    }
    return use(grown, std::move(findings));
  });
}

std::vector<double> local_means(const Predictors& predictors, const std::vector<double>& responses,
                                const ForestOptions& options, int64_t candidates, uint64_t number,
                                Job& job) {
  std::vector<double> means(predictors.observed.rows);
  if (std::ranges::all_of(responses, [](double response) { return std::isnan(response); })) {
    std::ranges::fill(means, std::numeric_limits<double>::quiet_NaN());
    return means;
  }
  const ForestShape shape{.max_features = candidates,
                          .node_size = kRegressionNodeSize,
                          .number = number,
                          .whole = false};
  stream_forest(predictors, Target(column_table(responses), true), options, shape, job,
                [&](const GrownTree& grown, TreeFindings found) -> TreeStep {
                  std::vector<double> values =
                      found.observed.values(grown, [](const RowSet& leaf) { return leaf.mean(0); });
                  return [&, rows = std::move(found.observed.rows), own = std::move(values)] {
                    for (size_t i = 0; i < rows.size(); ++i) means[rows[i]] += own[i];
                  };
                });
  for (double& mean : means) mean /= static_cast<double>(options.trees);
  return means;
}

}  // namespace weald::abc
