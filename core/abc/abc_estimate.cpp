#include "abc/abc_estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "abc/abc_forest.h"
#include "abc/abc_outliers.h"
#include "abc/abc_quantiles.h"
#include "forest/quantiles.h"
#include "frame/views.h"
#include "support/error.h"

namespace weald::abc {
namespace {

constexpr uint32_t kNoSlot = UINT32_MAX;
constexpr uint64_t kSampleTree = UINT64_MAX - 1;  // no tree has this index

struct EstimateOptions : ForestOptions {
  explicit EstimateOptions(SettingsReader reader)
      : ForestOptions(reader),
        pls(reader.take("pls").flag(true)),
        pls_share(reader.take("pls_share").real(0.9, 0, 1)),
        errors(reader.take("errors").flag(true)),
        oob_rows(reader.take("oob_rows").whole(500, 0, INT64_MAX)),
        covariance(reader.take("covariance").flag(false)) {
    reader.refuse_unread();
    if (covariance && !errors)
      refuse("covariance is made from out-of-bag errors, so it needs errors");
  }

  bool pls;
  double pls_share;
  bool errors;
  size_t oob_rows;
  bool covariance;
};

int64_t third_of_columns(const Predictors& predictors) {
  return std::max<int64_t>(1, std::ssize(predictors.names) / 3);
}

// One tree's part in the estimates for some rows. Those with a slot are to get weights too.
struct Contribution {
  Contribution(const GrownTree& grown, Landings landings, std::span<const uint32_t> slot_of)
      : means(landings.values(grown, [](const RowSet& leaf) { return leaf.mean(0); })),
        rows(std::move(landings.rows)) {
    LeafMembers& members = reached.members;
    members.starts = {0};
    uint32_t last = kNoSlot;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (slot_of[rows[i]] == kNoSlot) continue;
      if (std::exchange(last, landings.leaves[i]) != landings.leaves[i]) {
        const RowSet leaf = grown.leaf(last);
        members.rows.insert(members.rows.end(), leaf.rows.begin(), leaf.rows.end());
        members.counts.insert(members.counts.end(), leaf.counts, leaf.counts + leaf.rows.size());
        members.starts.push_back(static_cast<uint32_t>(members.rows.size()));
      }
      reached.slots.emplace_back(slot_of[rows[i]], members.starts.size() - 2);
    }
  }

  Vector means;
  std::vector<uint32_t> rows;
  ReachedLeaves reached;
};

// The sums over trees for some rows.
struct Totals {
  // `weighed` are the rows that get weights.
  Totals(size_t rows, std::span<const uint32_t> weighed)
      : slot_of(rows, kNoSlot), sums(rows), trees(rows) {
    for (uint32_t slot = 0; slot < weighed.size(); ++slot) slot_of[weighed[slot]] = slot;
  }

  void add(const Contribution& part) {
    for (size_t i = 0; i < part.rows.size(); ++i) {
      sums[part.rows[i]] += part.means[i];
      ++trees[part.rows[i]];
    }
  }
  Vector means() const {
    Vector found(sums.size());
    for (size_t row = 0; row < found.size(); ++row)
      found[row] = trees[row] > 0 ? sums[row] / trees[row] : kNan;
    return found;
  }
  double squared_error(const Vector& values) const {
    double sum = 0;
    size_t judged = 0;
    for (size_t row = 0; row < sums.size(); ++row) {
      if (trees[row] == 0) continue;
      const double error = (sums[row] / trees[row]) - values[row];
      sum += error * error;
      ++judged;
    }
    return judged > 0 ? sum / static_cast<double>(judged) : kNan;
  }

  std::vector<uint32_t> slot_of;
  Vector sums;
  Vector trees;
};

std::vector<uint32_t> all_rows(size_t count) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// Sets the mean, the median, the quantiles, and the variance about the mean.
void describe_posteriors(const Totals& totals, std::vector<std::vector<Neighbour>>& weights,
                         Vector levels, Estimate& estimate, Job& job) {
  const Vector& values = estimate.parameter.values;
  const auto range = std::ranges::minmax(values);
  const size_t asked = levels.size();
  levels.push_back(0.5);
  estimate.mean = totals.means();
  estimate.median = estimate.variance = Vector(weights.size());
  estimate.quantiles.resize(weights.size() * asked);
  job.parallel_for(weights.size(), weights.size() * 1000, [&](size_t row, size_t /*worker*/) {
    std::ranges::sort(weights[row], {}, &Neighbour::row);
    const double mean = estimate.mean[row] = std::clamp(estimate.mean[row], range.min, range.max);
    Vector found(levels.size());
    weighted_quantiles(weights[row], values.data(), levels, found.data());
    std::copy_n(found.data(), asked, estimate.quantiles.data() + (row * asked));
    estimate.median[row] = found.back();
    for (const auto [other, weight] : weights[row])
      estimate.variance[row] += weight * (values[other] - mean) * (values[other] - mean);
  });
}

Vector residual_products(const Estimate& a, const Estimate& b) {
  Vector products(a.oob_means.size());
  for (size_t row = 0; row < products.size(); ++row) {
    products[row] =
        (a.parameter.values[row] - a.oob_means[row]) * (b.parameter.values[row] - b.oob_means[row]);
  }
  return products;
}

void grow_estimate(const Predictors& predictors, const EstimateOptions& options,
                   const Vector& levels, Estimate& estimate, Job& job) {
  const Vector& values = estimate.parameter.values;
  std::vector<uint32_t> sampled = all_rows(options.errors ? values.size() : 0);
  RandomKey::of_tree(options.seed, kSampleTree).shuffle(sampled);
  Totals observed(predictors.observed.rows, all_rows(predictors.observed.rows));
  Neighbourhoods posteriors(predictors.observed.rows, values.size());
  const auto weighed = std::span(sampled).first(std::min(sampled.size(), options.oob_rows));
  Totals out_of_bag(sampled.size(), weighed);
  OutOfBagQuantiles quantiles(weighed.size(), values);
  estimate.names = predictors.names;
  estimate.importance.resize(options.errors ? predictors.names.size() : 0);

  const ForestShape shape =
      options.main_shape(third_of_columns(predictors), kRegressionNodeSize, options.errors);
  const auto use = [&](const GrownTree& grown, TreeFindings found) -> TreeStep {
    return [&, own = Contribution(grown, std::move(found.observed), observed.slot_of),
            others = Contribution(grown, std::move(found.out_of_bag), out_of_bag.slot_of),
            gains = std::move(found.gains)] {
      observed.add(own);
      for (const auto& [row, leaf] : own.reached.slots)
        posteriors.add(row, own.reached.members, leaf);
      if (!options.errors) return;
      out_of_bag.add(others);
      quantiles.add(others.reached);
      estimate.oob_curve.push_back(out_of_bag.squared_error(values));
      add_multiple(estimate.importance, 1, gains.data());
    };
  };
  const Target target(column_table(values));
  stream_forest(predictors, target, options, shape, job, use);
  if (quantiles.begin_second_pass()) {
    stream_forest(predictors, target, options, shape, job,
                  [&](const GrownTree& grown, TreeFindings found) -> TreeStep {
                    return [&, others = Contribution(grown, std::move(found.out_of_bag),
                                                     out_of_bag.slot_of)] {
                      quantiles.add_again(others.reached);
                    };
                  });
  }

  std::vector<std::vector<Neighbour>> weights = posteriors.finish(job);
  describe_posteriors(observed, weights, levels, estimate, job);
  if (options.errors) {
    OutOfBagEstimates estimates{.means = out_of_bag.means(),
                                .quantiles = quantiles.finish(weighed, job)};
    estimate.errors = measure_errors(values, estimates, weights);
    estimate.oob_means = std::move(estimates.means);
    const Vector squares = residual_products(estimate, estimate);
    for (size_t row = 0; row < weights.size(); ++row)
      estimate.variance[row] = weighted_mean(squares, weights[row]);
  }
  estimate.weights = compress_weights(std::move(weights), values.size());
}

void add_least_squares_axes(Columns& columns, double share, std::vector<Estimate>& estimates,
                            Job& job) {
  Table parameters;
  for (const Estimate& estimate : estimates)
    parameters.columns.push_back(column_of(estimate.parameter.values.data()));
  const Folds folds = split_into_folds(columns.simulated(), columns.names().size(), job);
  std::vector<LeastSquaresAxes> found =
      least_squares_axes(columns.simulated(), parameters, share, folds, job);
  for (size_t i = 0; i < found.size(); ++i) {
    estimates[i].pls = add_axes(columns, found[i].axes, folds, "Comp ", job);
    estimates[i].pls_explained = std::move(found[i].explained);
    estimates[i].pls_weights = std::move(found[i].first_weights);
  }
}

std::vector<size_t> joined(std::vector<size_t> first, const std::vector<size_t>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Estimates estimate_parameters(const EstimateRequest& request, Job& job) {
  const EstimateOptions options{SettingsReader(request.settings)};
  check_levels(request.levels);
  if (request.parameters.rows != request.stats.rows) {
    refuse("stats has ", request.stats.rows, " rows, but the parameter has ",
           request.parameters.rows, " values");
  }
  Estimates result;
  std::vector<Estimate>& each = result.each;
  for (Parameter& parameter : evaluate_parameters(request.parameters, request.expressions))
    each.emplace_back().parameter = std::move(parameter);
  Columns columns(request.stats, request.observed, {}, job);
  result.warning = describe_outliers(columns, job);
  if (options.pls) add_least_squares_axes(columns, options.pls_share, each, job);
  const std::vector<size_t> noise = columns.add_noise(options.noise_columns, options.seed, job);
  const Frame presorted = presort_columns(columns, job);
  const auto with_axes = [&](const std::vector<size_t>& axes) {
    return Predictors(columns, presorted, request.stats.width(), joined(axes, noise));
  };
  for (Estimate& estimate : each)
    grow_estimate(with_axes(estimate.pls.positions), options, request.levels, estimate, job);
  if (!options.covariance) return result;

  // A further forest for each pair, on the products of their out-of-bag residuals.
  const size_t count = each.size();
  result.covariance.resize(request.observed.rows * count * count);
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = a; b < count; ++b) {
      Vector found = each[a].variance;
      if (b > a) {
        const Predictors both = with_axes(joined(each[a].pls.positions, each[b].pls.positions));
        found = local_means(both, residual_products(each[a], each[b]), options,
                            third_of_columns(both), 1, job);
      }
      for (size_t row = 0; row < found.size(); ++row) {
        double* matrix = &result.covariance[row * count * count];
        matrix[(a * count) + b] = matrix[(b * count) + a] = found[row];
      }
    }
  }
  return result;
}

}  // namespace weald::abc
