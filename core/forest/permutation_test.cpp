#include "forest/permutation_test.h"

#include <cmath>

#include "forest/impurity_importance.h"
#include "forest/permutation_importance.h"
#include "forest/score.h"
#include "forest/target_shuffle.h"
#include "support/error.h"

namespace weald {
namespace {

// It rises with each predictor's out-of-bag importance over its standard error. That ratio has
// about one distribution for a useless predictor, whatever the others explain. Importance itself
// does not: a shuffle hands the strongest predictor's part of y to all the rest as noise.
std::vector<double> evidence(const Model& model, Training& training, Job& job) {
  // Leaving out the rows that were in every bag may bias it, but alike in all the fits.
  Target scored = training.target();
  scored.absent.resize(scored.rows);
  for (size_t row = 0; row < scored.rows; ++row) {
    if (std::isnan(model.out_of_bag.predictions[row * model.outputs.width()]))
      scored.absent[row] = true;
  }
  auto [means, errors, bias] = permutation_importance(model, training.table(), scored, job);
  for (size_t i = 0; i < means.size(); ++i) {
    if (means[i] != 0) means[i] /= std::abs(means[i]) + (std::isnan(errors[i]) ? 0 : errors[i]);
  }
  return means;
}

}  // namespace

PermutationTest permutation_test(ForestRequest request, int64_t permutations, Job& job) {
  if (permutations < 1 || permutations > kMostTrees)
    refuse("n_permutations must be from 1 to ", kMostTrees, "; got ", permutations);
  const auto bootstrap = request.settings.find("bootstrap");
  if (request.bags.empty() &&
      (bootstrap == request.settings.end() ||
       !SettingsReader::Entry{"bootstrap", bootstrap->second}.flag(false))) {
    refuse("a permutation test scores out of bag, so it needs a forest with bootstrap on");
  }
  request.settings["oob_score"] = true;
  request.settings["keep_leaves"] = false;
  const ForestRequest unshuffled = request;
  Training real(unshuffled, job);
  const Model model = real.fit(job);
  request.x = real.table();
  request.presorted = real.frame();

  TargetShuffle shuffle(request, real, job);
  const double real_score = score(real.target(), model.out_of_bag.predictions);
  const std::vector<double> observed = evidence(model, real, job);
  PermutationTest result{.score = model.out_of_bag.score,
                         .null_scores = {},
                         .importances = impurity_importance(model),
                         .importance_p_values = std::vector<double>(model.schema.columns, 1),
                         .bias = model.out_of_bag.bias};
  for (int64_t permutation = 0; permutation < permutations; ++permutation) {
    const ForestRequest shuffled = shuffle.shuffled(permutation);
    Training training(shuffled, job);
    const Model null = training.fit(job);
    result.null_scores.push_back(null.out_of_bag.score);
    result.score_p_value +=
        score(training.target(), null.out_of_bag.predictions) < real_score ? 0 : 1;
    const std::vector<double> by_chance = evidence(null, training, job);
    for (size_t i = 0; i < observed.size(); ++i)
      result.importance_p_values[i] += by_chance[i] < observed[i] ? 0 : 1;
  }
  result.score_p_value /= static_cast<double>(permutations + 1);
  for (double& p_value : result.importance_p_values)
    p_value /= static_cast<double>(permutations + 1);
  return result;
}

}  // namespace weald
