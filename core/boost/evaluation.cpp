#include "boost/evaluation.h"

#include "model/scores.h"
#include "support/error.h"
#include "support/fixed_point.h"

namespace weald {
namespace {

Observations observe(const EvaluationData& given, const Outputs& outputs) {
  if (given.x.rows == 0) refuse("X has no rows");
  if (given.y.rows != given.x.rows)
    refuse("X has ", given.x.rows, " rows, but y has ", given.y.rows);
  const Target target(given.y);
  SettingsReader none({});
  return {target, outputs, Sampling(none, target, given.sample_weights, {}, {}, 0).loss,
          given.y.first_row};
}

}  // namespace

Evaluation::Evaluation(const SettingsReader::Entry& metric, const Objective& objective)
    : objective_(objective), metric_(metric, objective), metric_was_chosen_(!metric.empty()) {}

Evaluation::Evaluation(SettingsReader& reader, const Objective& objective,
                       std::span<const EvaluationData> sets, const EvaluationData& training)
    : Evaluation(reader.take("metric"), objective) {
  given_ = sets.empty() && metric_was_chosen_ ? std::span(&training, 1) : sets;
  const SettingsReader::Entry patience = reader.take("early_stopping_rounds");
  patience_ = patience.empty() ? 0 : patience.whole(0, 1, INT64_MAX);
  tolerance_ = reader.take("early_stopping_tolerance").real(0, 0);
  if (patience_ > 0 && sets.empty())
    refuse("early_stopping_rounds needs held-out rows in eval_set");
  if (patience_ == 0 && tolerance_ > 0)
    refuse("early_stopping_tolerance needs early_stopping_rounds");
  for (const EvaluationData& set : sets) {
    if (!training.offsets.columns.empty() && set.offsets.columns.empty())
      refuse("the training rows have an offset, so each entry of eval_set needs one too");
  }
}

void Evaluation::start(const Model& model, std::span<const double> class_factors) {
  for (const EvaluationData& given : given_) {
    try {
      sets_.push_back({.data = observe(given, objective_.outputs),
                       .source = RowSource(model.schema, given.x),
                       .scores = start_scores(model, given.offsets, given.x.rows)});
      sets_.back().data.weigh_classes(objective_.outputs, class_factors);
      sets_.back().ceilings = metric_.prepare(sets_.back().data);
    } catch (const std::invalid_argument& error) {
      refuse("in the evaluation rows, ", error.what());
    }
  }
}

void Evaluation::add_round(const Model& model, Job& job) {
  for (Set& set : sets_)
    add_rounds(model, model.rounds() - 1, model.rounds(), set.source, set.scores, job);
}

std::vector<Reading> Evaluation::measure(const Model& model) const {
  std::vector<Reading> values;
  values.reserve(sets_.size());
  for (const Set& set : sets_)
    values.push_back(metric_.measure(set.data, set.ceilings, apply_link(model, set.scores)));
  return values;
}

void Evaluation::record(std::span<const Reading> readings, Model& model) {
  ++rounds_;
  model.boosting.history.resize(readings.size());
  for (size_t set = 0; set < readings.size(); ++set)
    model.boosting.history[set].push_back(scaled(readings[set].value, readings[set].exponent));
  if (readings.empty()) return;
  const Reading last = readings.back();
  const double value = metric_.rises_with_quality() ? -last.value : last.value;
  if (rounds_ == 1 || value < best_) {
    best_ = value;
    best_round_ = rounds_;
  }
  if (rounds_ == 1 || value < bar_ - scaled(tolerance_, -last.exponent)) {
    bar_ = value;
    last_progress_ = rounds_;
  }
}

}  // namespace weald
