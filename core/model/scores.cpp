#include "model/scores.h"

#include <algorithm>
#include <cmath>

#include "model/predict.h"
#include "support/error.h"
#include "support/exponential.h"

namespace weald {
namespace {

// A class that had no rows gets exactly zero.
double odds_of(double score) { return score < -700 ? 0 : exponential(score); }

void softmax(std::span<double> scores) {
  const double top = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) sum += score = odds_of(score - top);
  for (double& score : scores) score /= sum;
}

std::vector<double> both_classes(std::span<const double> scores) {
  std::vector<double> probabilities(2 * scores.size());
  for (size_t i = 0; i < scores.size(); ++i) {
    const double odds = odds_of(-std::abs(scores[i]));
    probabilities[2 * i] = (scores[i] > 0 ? odds : 1) / (1 + odds);
    probabilities[(2 * i) + 1] = (scores[i] > 0 ? 1 : odds) / (1 + odds);
  }
  return probabilities;
}

}  // namespace

std::vector<double> read_offsets(const Table& offsets, size_t rows, size_t width) {
  std::vector<double> values(rows * width);
  if (offsets.columns.empty() || width == 0) return values;
  if (offsets.rows == 1 && offsets.width() == 1) {
    std::ranges::fill(values, offsets.read(0)[0]);
  } else {
    if (offsets.rows != rows) refuse("offset has ", offsets.rows, " rows, but X has ", rows);
    if (offsets.width() != width)
      refuse("offset has ", offsets.width(), " column(s), but each row has ", width,
             " raw score(s)");
    for (size_t score = 0; score < width && rows > 0; ++score)
      read_values(offsets.columns[score], 0, rows, &values[score], width);
  }
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad != values.end()) {
    refuse("offset must be finite; row ", ((bad - values.begin()) / width) + offsets.first_row,
           " has ", std::isnan(*bad) ? "a missing value (NaN)" : number_text(*bad));
  }
  return values;
}

std::vector<double> start_scores(const Model& model, const Table& offsets, size_t rows) {
  if (!model.is_boosted()) refuse("raw scores need a boosted model");
  if (offsets.columns.empty() && model.settings.contains(kOffsetSetting)) {
    refuse(
        "the model was fitted with an offset, so it needs the offset of these rows too; to leave "
        "it out, give an offset of 0");
  }
  const std::vector<double>& base = model.boosting.base_scores;
  std::vector<double> scores = read_offsets(offsets, rows, base.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t score = 0; score < base.size(); ++score)
      scores[(row * base.size()) + score] += base[score];
  }
  return scores;
}

void add_rounds(const Model& model, size_t first, size_t end, const RowSource& source,
                std::span<double> scores, Job& job) {
  if (first > end || end > model.rounds())
    refuse("n_rounds is ", end, ", but the model has ", model.rounds(), " rounds");
  const size_t each = model.boosting.trees_per_round;
  const auto members = std::span(model.members).subspan(first * each, (end - first) * each);
  add_trees(model, members, source, 1, scores, job);
}

std::vector<double> raw_scores(const Model& model, const Table& table, const Table& offsets,
                               size_t rounds, Job& job) {
  const RowSource source(model.schema, table);
  std::vector<double> scores = start_scores(model, offsets, table.rows);
  add_rounds(model, 0, rounds, source, scores, job);
  return scores;
}

std::vector<double> apply_link(const Model& model, std::vector<double> scores) {
  const Link link = model.boosting.link;
  if (link == Link::kLogistic && model.outputs.classifies()) return both_classes(scores);
  if (link == Link::kLogistic) {
    for (double& score : scores) score = sigmoid(score);
  } else if (link == Link::kExp) {
    for (double& score : scores) score = exponential(score);
  } else if (link == Link::kLocationScale) {
    for (size_t i = 1; i < scores.size(); i += 2) scores[i] = softplus(scores[i]);
  } else if (link == Link::kSorted) {
    const auto levels = static_cast<ptrdiff_t>(model.leaf_width() / model.outputs.count);
    for (auto first = scores.begin(); first != scores.end(); first += levels) {
      std::sort(first, first + levels,
                [](double a, double b) { return std::strong_order(a, b) < 0; });
    }
  } else if (link == Link::kSoftmax) {
    for (auto first = scores.begin(); first != scores.end();) {
      for (const Labels& classes : model.outputs.classes) {
        softmax({first, classes.size()});
        first += std::ssize(classes);
      }
    }
  }
  return scores;
}

}  // namespace weald
