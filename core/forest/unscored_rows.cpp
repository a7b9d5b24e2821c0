#include "forest/unscored_rows.h"

#include <algorithm>
#include <cmath>

#include "support/fixed_point.h"

namespace weald {
namespace {

// Within these limits, an accuracy or a coverage is off by at most 0.01, and at most a 20th of any
// class, or of a response's variance, is missing from it.
constexpr double kMostUnscored = 0.01;
constexpr double kMostUnscoredOfPart = 0.05;

struct UnscoredShare {
  void add(double amount, bool is_unscored) {
    all += amount;
    if (is_unscored) unscored += amount;
  }
  bool exceeds(double limit) const { return unscored > limit * all; }
  std::string of_rows() const {
    return number_text(unscored) + " of the " + number_text(all) + " rows";
  }

  double unscored = 0;
  double all = 0;
};

// The rows that have a response, and whether each is unscored.
using MarkedRows = std::vector<std::pair<size_t, bool>>;

std::string unscored_class(const Target& target, size_t output, const MarkedRows& rows) {
  const Labels& labels = target.outputs.classes[output];
  const size_t first = target.outputs.first_column(output);
  std::vector<UnscoredShare> shares(labels.size());
  for (const auto& [row, unscored] : rows)
    shares[target.classes(output)[row] - first].add(1, unscored);
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i].exceeds(kMostUnscoredOfPart))
      return shares[i].of_rows() + " of class '" + labels[i] + "'";
  }
  return {};
}

std::string unscored_variance(const Target& target, size_t output, const MarkedRows& rows) {
  const double* y = target.responses(output);
  double largest = 0;
  for (const auto& [row, unscored] : rows) largest = std::max(largest, std::abs(y[row]));
  const Scale scale(-exponent_above(largest));  // so that squares neither overflow nor vanish
  WideSum sum(largest);
  for (const auto& [row, unscored] : rows) sum.add(y[row]);
  const double mean = scale(sum.divided_by(std::ssize(rows)));
  UnscoredShare share;
  for (const auto& [row, unscored] : rows)
    share.add((scale(y[row]) - mean) * (scale(y[row]) - mean), unscored);
  if (!share.exceeds(kMostUnscoredOfPart)) return {};
  return "rows that hold " + number_text(std::round(100 * share.unscored / share.all)) +
         "% of the response's variance";
}

}  // namespace

bool favours_rows(const Model& model) {
  const BagPlan* plan = nullptr;
  for (const Member& member : model.members) {
    if (member.plan.get() == plan) continue;
    plan = member.plan.get();
    if (!plan->chosen.empty()) return true;
    if (plan->chances.empty()) continue;
    const double most = std::ranges::max(plan->chances);
    if (std::ranges::any_of(plan->chances, [&](double own) { return own > 0 && own < most; }))
      return true;
  }
  return false;
}

std::string bias_from_unscored(const Model& model, const Target& target,
                               const std::function<bool(size_t)>& is_unscored) {
  if (!favours_rows(model)) return {};
  MarkedRows rows;
  UnscoredShare share;
  for (size_t row = 0; row < target.rows; ++row) {
    if (target.has(row)) share.add(1, rows.emplace_back(row, is_unscored(row)).second);
  }
  const auto unscored_part = target.outputs.classifies() ? unscored_class : unscored_variance;
  std::string missed;
  for (size_t output = 0; missed.empty() && output < target.outputs.count; ++output)
    missed = unscored_part(target, output, rows);
  if (missed.empty() && share.exceeds(kMostUnscored)) missed = share.of_rows();
  if (missed.empty()) return {};
  return missed +
         " were in every bag. Weights or a sampler favour such rows, so the others alone would "
         "give a biased result. Use cross-validation, or more trees with fewer draws for each";
}

}  // namespace weald
