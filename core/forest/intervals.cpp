#include "forest/intervals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "forest/neighbours.h"
#include "forest/out_of_bag.h"
#include "forest/quantiles.h"
#include "forest/sorted_leaves.h"
#include "model/predict.h"
#include "support/error.h"

namespace weald {
namespace {

// The trees that are visited together hold about this many bagged rows, which bounds the memory of
// their sorted leaves.
constexpr size_t kRowsTogether = size_t{1} << 22;

// Adds `factor` times each row's half spread in the leaf that it reached.
void add_half_spreads(const Arrivals& arrivals, SortedLeaves& sorted, const double* predictions,
                      double factor, double* sums) {
  const LeafMembers& members = arrivals.tree.members;
  const double* y = sorted.responses(arrivals.member);
  std::array<uint32_t, kMostWalks> leaves;
  for (size_t i = 0; i < arrivals.rows.size(); ++i) {
    leaves[i] = arrivals.tree.at(arrivals.ends[i]).index;
    __builtin_prefetch(&members.rows[members.starts[leaves[i]]]);
  }
  for (size_t i = 0; i < arrivals.rows.size(); ++i) {
    const size_t row = arrivals.first + arrivals.rows[i];
    const size_t start = members.starts[leaves[i]];
    const size_t end = members.starts[leaves[i] + 1];
    const auto distance = [&](size_t at) {
      return std::abs((y[members.rows[at]] / 2) - (predictions[row] / 2));
    };
    double spread = 0;
    if (end - start == 1) {
      spread = distance(start);
    } else if (end - start >= kLargeLeaf) {
      spread = sorted.at(arrivals.member, leaves[i]).half_spread(predictions[row]);
    } else {
      double weight = 0;
      for (size_t at = start; at < end; ++at) weight += members.weight(at);
      for (size_t at = start; at < end; ++at) spread += members.weight(at) / weight * distance(at);
    }
    sums[row] += spread * factor;
  }
}

// Differences are taken between halves, which cannot overflow.
std::vector<double> half_spreads(const Model& model, const RowSource& source, bool out_of_bag,
                                 const std::vector<double>& predictions, Job& job) {
  const auto all = static_cast<double>(model.members.size());
  std::vector<double> spreads(source.rows());
  std::vector<uint32_t> trees(source.rows());
  const size_t together = 1 + (kRowsTogether / count_training_rows(model));
  for (std::span rest = model.members; !rest.empty();) {
    const std::span members = rest.first(std::min(together, rest.size()));
    rest = rest.subspan(members.size());
    SortedLeaves sorted(model, members, 0);
    const RowMasks skipped = out_of_bag ? bag_masks(members, source.rows(), job) : RowMasks();
    visit_leaves(model, members, source, skipped, job, [&](const Arrivals& arrivals) {
      add_half_spreads(arrivals, sorted, predictions.data(), 1 / all, spreads.data());
      for (const uint32_t row : arrivals.rows) ++trees[arrivals.first + row];
    });
  }
  for (size_t row = 0; row < spreads.size(); ++row) spreads[row] *= all / std::max(trees[row], 1U);
  return spreads;
}

}  // namespace

void calibrate_intervals(Model& model, const RowSource& training_rows,
                         std::span<const uint32_t> copies, Job& job) {
  if (!model.one_response() || !keeps_leaves(model) || !model.out_of_bag.bias.empty()) return;
  OutOfBag& results = model.out_of_bag;
  const size_t rows = training_rows.rows();
  const std::vector<double> y = training_responses(model, 0);
  const std::vector<double> spreads =
      half_spreads(model, training_rows, true, results.predictions, job);
  // The floor keeps a row whose few trees happen to agree from counting as a vast error.
  results.spread_floor = std::numeric_limits<double>::min();
  const auto counted = static_cast<double>(std::ssize(copies) - std::ranges::count(copies, 0U));
  results.least_response = std::numeric_limits<double>::max();
  results.greatest_response = -results.least_response;
  for (size_t row = 0; row < rows; ++row) {
    if (copies[row] == 0) continue;
    results.spread_floor += spreads[row] / counted / 10;
    results.least_response = std::min(results.least_response, y[row]);
    results.greatest_response = std::max(results.greatest_response, y[row]);
  }
  for (size_t row = 0; row < rows; ++row) {
    if (std::isnan(results.predictions[row]) || copies[row] == 0) continue;
    results.scaled_errors.push_back(((y[row] / 2) - (results.predictions[row] / 2)) /
                                    (spreads[row] + results.spread_floor));
  }
  std::ranges::sort(results.scaled_errors);
}

std::vector<double> predict_intervals(const Model& model, const Table& table, double coverage,
                                      Job& job) {
  require_distributions(model, "intervals");
  if (!(coverage > 0 && coverage < 1))
    refuse("coverage must be above 0 and below 1; got ", number_text(coverage));
  if (model.outputs.count > 1)
    refuse("intervals need one response, but this model has ", model.outputs.count,
           "; use quantiles");
  if (!model.out_of_bag.bias.empty())
    refuse("intervals are calibrated on out-of-bag rows, but ", model.out_of_bag.bias);
  const std::vector<double>& errors = model.out_of_bag.scaled_errors;
  if (errors.empty())
    refuse(
        "intervals are calibrated on out-of-bag rows; fit with oob_score on. A merged forest has "
        "lost that calibration");
  // A new error is equally likely to fall in each gap between the known ones, or beyond an end.
  const auto gaps_outside = static_cast<size_t>(
      (1 - coverage) / 2 * static_cast<double>(errors.size() + 1) * (1 + 1e-12));
  const double least = model.out_of_bag.least_response;
  const double most = std::max(least, model.out_of_bag.greatest_response);
  const std::vector<double> predictions = predict(model, table, job);
  const std::vector<double> spreads =
      half_spreads(model, RowSource(model.schema, table), false, predictions, job);
  std::vector<double> ends(2 * table.rows);
  for (size_t row = 0; row < table.rows; ++row) {
    const double spread = spreads[row] + model.out_of_bag.spread_floor;
    const auto reach = [&](double error) {
      return std::clamp(((predictions[row] / 2) + (error * spread)) * 2, least, most);
    };
    ends[2 * row] = gaps_outside == 0 ? least : reach(errors[gaps_outside - 1]);
    ends[(2 * row) + 1] = gaps_outside == 0 ? most : reach(errors[errors.size() - gaps_outside]);
  }
  return ends;
}

}  // namespace weald
