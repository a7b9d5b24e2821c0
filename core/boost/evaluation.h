// Scores held-out rows after each round, and says when to stop.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "boost/boost_metric.h"
#include "model/model.h"
#include "model/row_source.h"
#include "support/job.h"

namespace weald {

// A table with no columns stands for an argument that was not given.
struct EvaluationData {
  Table x;
  Table y;
  Table sample_weights;
  Table offsets;
};

class Evaluation {
 public:
  struct Set {
    Observations data;
    RowSource source;
    std::vector<double> scores;         // rows x raw scores
    std::vector<double> ceilings = {};  // from Metric::prepare
  };

  // With a metric and no sets, it scores `training`. The tables must outlive it.
  Evaluation(SettingsReader& reader, const Objective& objective,
             std::span<const EvaluationData> sets, const EvaluationData& training);

  // Checks the sets against a model that has its schema and its base scores. Their rows are weighed
  // by the training rows' class factors, if there are any.
  void start(const Model& model, std::span<const double> class_factors);
  // Adds the model's last round to every set's scores.
  void add_round(const Model& model, Job& job);
  // Each set's metric.
  std::vector<Reading> measure(const Model& model) const;
  // Appends a value for each set to the model's history. The last set decides on stopping.
  void record(std::span<const Reading> readings, Model& model);

  const std::deque<Set>& sets() const { return sets_; }
  const Metric& metric() const { return metric_; }
  bool metric_was_chosen() const { return metric_was_chosen_; }
  bool says_stop() const { return patience_ > 0 && rounds_ - last_progress_ >= patience_; }
  size_t rounds_to_keep() const { return patience_ > 0 ? best_round_ : rounds_; }

 private:
  Evaluation(const SettingsReader::Entry& metric, const Objective& objective);

  const Objective& objective_;
  Metric metric_;
  bool metric_was_chosen_;
  std::span<const EvaluationData> given_;
  std::deque<Set> sets_;
  size_t patience_ = 0;
  double tolerance_ = 0;
  size_t rounds_ = 0;
  size_t best_round_ = 0;
  double best_ = 0;
  size_t last_progress_ = 0;  // the last round to beat `bar_` by more than the tolerance
  double bar_ = 0;
};

}  // namespace weald
