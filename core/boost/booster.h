// Fits a boosted model, a round at a time.
//
//     scores -> derivatives -> cells -> histograms -> pre-tree -> Tree -> scores
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "boost/boosted_tree.h"
#include "boost/evaluation.h"
#include "boost/row_cells.h"
#include "forest/train.h"

namespace weald {

struct BoostRequest {
  ForestRequest training;  // its kind, groups, bags and earlier model go unused
  Table offsets;
  std::vector<EvaluationData> evaluation;
};

// The job advances once for each round.
Model boost(const BoostRequest& request, Job& job);

// A request, checked and binned. The request must outlive it.
class Booster {
 public:
  Booster(const BoostRequest& request, bool has_users_loss, Job& job);

  const Objective& objective() const { return objective_; }
  const Observations& data() const { return data_; }
  const std::vector<double>& scores() const { return scores_; }  // scores x rows
  const Evaluation& evaluation() const { return evaluation_; }
  const Model& model() const { return model_; }
  size_t threads() const { return threads_; }
  bool done() const { return model_.rounds() == options_.rounds || evaluation_.says_stop(); }

  // Call it once, before the first round, while scores() are still the offsets.
  void start_from(const std::vector<double>& base_scores);
  const std::vector<double>& usual_base_scores() const { return start_.base_scores; }
  // Adds trees to the model and to scores(), from the derivatives `given`, or if that is null, from
  // the loss. Then call keep_round and end_round.
  void grow_round(const Derivatives* given, Crew& crew);
  // Multiplies each leaf of the new trees by `factor` if the loss rises there as the leaf grows, or
  // is not finite. `before` is the scores without the trees, and `gradients` are taken at scores().
  void shorten_round(std::span<const double> before, std::span<const double> gradients,
                     double factor, Crew& crew);
  // Adds the new trees to the evaluation sets' scores.
  void keep_round(Job& job);
  // Takes each evaluation set's metric.
  void end_round(std::span<const Reading> readings) { evaluation_.record(readings, model_); }
  Model finish() const;

 private:
  std::vector<double> checked_offsets() const;
  std::vector<uint32_t> count_copies() const;
  Frame bin(Job& job);
  void add_new_trees(Crew& crew);

  EvaluationData training_;
  SettingsReader reader_;
  Target target_;
  uint64_t seed_;
  Schema schema_;
  Sampling sampling_;
  Objective objective_;
  Observations data_;
  BoostOptions options_;
  Evaluation evaluation_;
  std::vector<double> scores_;
  Start start_;
  Frame frame_;
  BinnedRows binned_;
  RowCells cells_;
  std::unique_ptr<HistogramBuilder> builder_;
  size_t threads_;
  BoostGrower grower_;
  Model model_;
};

}  // namespace weald
