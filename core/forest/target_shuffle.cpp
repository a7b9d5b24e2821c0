#include "forest/target_shuffle.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "frame/views.h"

namespace weald {
namespace {

constexpr size_t kFewestGroups = 6;  // in a stratum, which then has 720 orders

// A group's mean response varies more the smaller the group, so groups trade with their like.
std::vector<std::vector<std::vector<uint32_t>>> stratify(
    std::vector<std::vector<uint32_t>> groups) {
  std::erase_if(groups, [](const auto& rows) { return rows.empty(); });
  std::ranges::sort(groups, {}, [](const auto& rows) { return std::pair(rows.size(), rows[0]); });
  std::vector<std::vector<std::vector<uint32_t>>> strata(1);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (strata.back().size() >= kFewestGroups && groups.size() - i >= kFewestGroups &&
        groups[i].size() > strata.back().back().size()) {
      strata.emplace_back();
    }
    strata.back().push_back(std::move(groups[i]));
  }
  return strata;
}

// Weights and samplers that balance the classes belong to y, and those of a survey's design to X.
// On the wrong side they make the shuffled fits unlike the real one, so two small forests find
// which side predicts each row's `emphasis` better.
bool follows_y(const ForestRequest& request, const std::vector<double>& emphasis, uint64_t seed,
               Job& job) {
  if (std::ranges::min(emphasis) == std::ranges::max(emphasis)) return false;
  ForestRequest probe;
  probe.y = column_table(emphasis);
  probe.groups = request.groups;
  probe.settings = {
      {"n_estimators", int64_t{30}},
      {"bootstrap", true},
      {"oob_score", true},
      {"min_samples_leaf", static_cast<int64_t>(std::ceil(std::cbrt(emphasis.size())))},
      {"random_state", static_cast<int64_t>(seed)}};
  Job uncounted(job, job.workers(SIZE_MAX));
  const auto score = [&](const Table& x, const std::shared_ptr<const Frame>& presorted) {
    probe.x = x;
    probe.presorted = presorted;
    return Training(probe, uncounted).fit(uncounted).out_of_bag.score;
  };
  Table codes = request.y;
  codes.names.clear();
  for (ColumnView& column : codes.columns) column.labels = nullptr;
  return score(codes, nullptr) >= score(request.x, request.presorted);
}

}  // namespace

TargetShuffle::TargetShuffle(const ForestRequest& request, Training& training, Job& job)
    : request_(request) {
  const Recipe recipe = training.recipe(job);
  key_ = RandomKey::of_tree(recipe.seed, 0).derive(Purpose::kTargetShuffle);
  const size_t rows = recipe.target.rows;
  std::vector<double> emphasis = request.sample_weights.columns.empty()
                                     ? std::vector(rows, 1.0)
                                     : request.sample_weights.read(0);
  const BagPlan& plan = *recipe.sampling.plan;
  std::vector<Rows> groups(plan.groups.empty() ? 1 : plan.units());
  for (uint32_t row = 0; row < rows; ++row) {
    if (recipe.target.has(row) && emphasis[row] > 0)
      groups[plan.groups.empty() ? 0 : plan.groups[row]].push_back(row);
  }
  strata_ = stratify(std::move(groups));

  std::vector<double> draws(rows, request.bags.empty() ? 1 : 0);
  for (const auto& bag : request.bags) {
    for (const uint32_t row : bag->chosen) ++draws[row];
  }
  const double heaviest = std::ranges::max(emphasis);
  for (size_t row = 0; row < rows; ++row) emphasis[row] = emphasis[row] / heaviest * draws[row];
  weights_follow_y_ = follows_y(request, emphasis, recipe.seed, job);
}

// A group takes the responses of another, in random order, and goes round again if they are too
// few.
std::vector<uint32_t> TargetShuffle::draw_sources(RandomKey key) const {
  std::vector<uint32_t> sources(request_.y.rows);
  std::iota(sources.begin(), sources.end(), 0);
  uint64_t shuffles = 0;
  for (const std::vector<Rows>& groups : strata_) {
    std::vector<Rows> donors = groups;
    key.branch(shuffles++).shuffle(donors);
    for (size_t i = 0; i < groups.size(); ++i) {
      Rows rows = groups[i];
      key.branch(shuffles++).shuffle(rows);
      key.branch(shuffles++).shuffle(donors[i]);
      for (size_t j = 0; j < rows.size(); ++j) sources[rows[j]] = donors[i][j % donors[i].size()];
    }
  }
  return sources;
}

ForestRequest TargetShuffle::shuffled(size_t number) {
  const std::vector<uint32_t> sources = draw_sources(key_.branch(number));
  columns_.clear();
  const auto reorder = [&](Table& table) {
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const std::vector<double> values = table.read(column);
      std::vector<double>& moved = columns_.emplace_back(sources.size());
      for (size_t row = 0; row < moved.size(); ++row) moved[row] = values[sources[row]];
      table.columns[column] = column_of(moved.data(), table.columns[column].labels);
    }
  };
  ForestRequest request = request_;
  reorder(request.y);
  if (!weights_follow_y_) return request;
  reorder(request.sample_weights);
  // A sampler rules out groups, so each row then has one destination.
  std::vector<uint32_t> destinations(sources.size());
  for (uint32_t row = 0; row < sources.size(); ++row) destinations[sources[row]] = row;
  for (auto& bag : request.bags) {
    const auto moved = std::make_shared<BagPlan>(*bag);
    for (uint32_t& row : moved->chosen) row = destinations[row];
    std::ranges::sort(moved->chosen);
    bag = moved;
  }
  return request;
}

}  // namespace weald
