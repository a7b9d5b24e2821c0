#include "abc/abc_choice.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "abc/abc_forest.h"
#include "abc/abc_outliers.h"
#include "frame/views.h"
#include "support/error.h"

namespace weald::abc {
namespace {

constexpr size_t kMostModels = 1000;
constexpr int32_t kNoModel = -1;

// For each label, its group, or kNoModel if it has none.
std::vector<int32_t> number_groups(const Labels& labels, const std::vector<Labels>& groups) {
  std::vector<int32_t> numbers(labels.size(), kNoModel);
  for (size_t label = 0; groups.empty() && label < labels.size(); ++label)
    numbers[label] = static_cast<int32_t>(label);
  for (size_t group = 0; group < groups.size(); ++group) {
    if (groups[group].empty()) refuse("groups has a group with no models");
    for (const std::string& label : groups[group]) {
      const size_t place = std::ranges::find(labels, label) - labels.begin();
      if (place == labels.size()) refuse("groups names the model '", label, "', which has no rows");
      if (numbers[place] != kNoModel) refuse("groups names the model '", label, "' more than once");
      numbers[place] = static_cast<int32_t>(group);
    }
  }
  return numbers;
}

// The simulations that belong to a model or a group, and which each belongs to.
struct Classes {
  explicit Classes(const ChoiceRequest& request) {
    const Table& models = request.models;
    if (models.width() != 1 || !models.columns[0].labels)
      refuse("models must have one label for each simulation");
    if (models.rows != request.stats.rows)
      refuse("stats has ", request.stats.rows, " rows, but models has ", models.rows);
    const Labels& labels = *models.columns[0].labels;
    if (labels.size() > kMostModels)
      refuse("models has ", labels.size(), " different labels; the limit is ", kMostModels);
    count = request.groups.empty() ? labels.size() : request.groups.size();
    const std::vector<int32_t> numbers = number_groups(labels, request.groups);
    const Vector given = models.read(0);
    for (uint32_t row = 0; row < given.size(); ++row) {
      if (!(given[row] >= 0 && given[row] < static_cast<double>(labels.size())))
        refuse("models has a missing value in row ", row + models.first_row);
      if (numbers[static_cast<size_t>(given[row])] == kNoModel) continue;
      rows.push_back(row);
      of_rows.push_back(numbers[static_cast<size_t>(given[row])]);
    }
    if (const size_t present = std::set(of_rows.begin(), of_rows.end()).size(); present < 2) {
      refuse("a choice needs simulations of at least 2 ",
             request.groups.empty() ? "models" : "groups", ", but has ", present);
    }
  }

  Target target() const {
    const Vector values(of_rows.begin(), of_rows.end());
    return Target(column_table(values, std::make_shared<const Labels>(count)));
  }

  size_t count = 0;
  std::vector<uint32_t> rows;
  std::vector<int32_t> of_rows;
};

// A leaf's rows are in order of class.
uint32_t commonest_class(const RowSet& leaf) {
  const uint32_t* classes = leaf.store.classes;
  uint32_t best = classes[leaf.rows.front()];
  if (best == classes[leaf.rows.back()]) return best;
  uint64_t most = 0;
  for (uint64_t i = 0, run = 0; i < leaf.rows.size(); ++i) {
    const uint32_t own = classes[leaf.rows[i]];
    run = (i > 0 && own == classes[leaf.rows[i - 1]] ? run : 0) + leaf.counts[i];
    if (run > most) best = own;
    most = std::max(most, run);
  }
  return best;
}

// The votes that some rows have had.
class Ballot {
 public:
  Ballot(size_t rows, size_t models)
      : models_(models), votes_(rows * models), leaders_(rows, kNoModel) {}

  void add(size_t row, uint32_t model) {
    ++votes_[(row * models_) + model];
    int32_t& leader = leaders_[row];
    if (leader == kNoModel || beats(row, model, leader)) leader = static_cast<int32_t>(model);
  }
  // How many models are ahead of this one.
  size_t rank(size_t row, size_t model) const {
    size_t ahead = 0;
    for (size_t other = 0; other < models_; ++other) ahead += beats(row, other, model) ? 1 : 0;
    return ahead;
  }
  const std::vector<int32_t>& votes() const { return votes_; }
  const std::vector<int32_t>& leaders() const { return leaders_; }  // kNoModel before any vote

 private:
  bool beats(size_t row, size_t model, size_t other) const {
    const int32_t* own = &votes_[row * models_];
    return own[model] > own[other] || (own[model] == own[other] && model < other);
  }

  size_t models_;
  std::vector<int32_t> votes_;
  std::vector<int32_t> leaders_;
};

// Sets the results that the classification forest alone gives.
void hold_vote(const Predictors& predictors, const Target& target, const ForestOptions& options,
               Ballot& observed, Ballot& out_of_bag, Choice& choice, Job& job) {
  const std::vector<int32_t>& truths = choice.simulated_models;
  const std::vector<int32_t>& leaders = out_of_bag.leaders();
  size_t judged = 0;
  size_t right = 0;
  choice.importance.resize(predictors.names.size());
  const auto use = [&](const GrownTree& grown, TreeFindings findings) -> TreeStep {
    std::vector<uint32_t> observed_votes = findings.observed.values(grown, commonest_class);
    std::vector<uint32_t> other_votes = findings.out_of_bag.values(grown, commonest_class);
    return [&, found = std::move(findings), votes = std::move(observed_votes),
            others = std::move(other_votes)] {
      for (size_t i = 0; i < votes.size(); ++i) observed.add(found.observed.rows[i], votes[i]);
      for (size_t i = 0; i < others.size(); ++i) {
        const size_t row = found.out_of_bag.rows[i];
        judged += static_cast<size_t>(leaders[row] == kNoModel);
        right -= static_cast<size_t>(leaders[row] == truths[row]);
        out_of_bag.add(row, others[i]);
        right += static_cast<size_t>(leaders[row] == truths[row]);
      }
      choice.oob_curve.push_back(
          judged > 0 ? static_cast<double>(judged - right) / static_cast<double>(judged) : kNan);
      add_multiple(choice.importance, 1, found.gains.data());
    };
  };
  stream_forest(predictors, target, options, options.main_shape("sqrt", 1, true), job, use);
  choice.selected = observed.leaders();
  choice.votes = observed.votes();
  choice.prior_error = choice.oob_curve.back();
  choice.confusion.resize(choice.model_count * choice.model_count);
  for (size_t row = 0; row < truths.size(); ++row) {
    if (leaders[row] != kNoModel)
      ++choice.confusion[(truths[row] * choice.model_count) + leaders[row]];
  }
}

// For each observation, the chance that the model with this rank in the votes is the true one.
Vector chance_of_rank(const Predictors& predictors, const ForestOptions& options,
                      const Ballot& out_of_bag, const std::vector<int32_t>& truths, size_t rank,
                      Job& job) {
  Vector mistakes(truths.size(), kNan);
  for (size_t row = 0; row < truths.size(); ++row) {
    if (out_of_bag.leaders()[row] != kNoModel)
      mistakes[row] = out_of_bag.rank(row, truths[row]) == rank ? 0 : 1;
  }
  const int64_t candidates = std::llround(std::sqrt(static_cast<double>(predictors.names.size())));
  Vector chances = local_means(predictors, mistakes, options, candidates, 1 + rank, job);
  for (double& chance : chances) chance = 1 - chance;
  return chances;
}

}  // namespace

Choice choose_model(const ChoiceRequest& request, Job& job) {
  SettingsReader reader(request.settings);
  const ForestOptions options(reader);
  const bool lda = reader.take("lda").flag(true);
  const bool all_posteriors = reader.take("all_posteriors").flag(false);
  reader.refuse_unread();
  const Classes classes(request);
  const Target target = classes.target();
  Columns columns(request.stats, request.observed, classes.rows, job);

  Choice choice;
  choice.warning = describe_outliers(columns, job);
  choice.model_count = classes.count;
  choice.simulated_models.assign(target.columns.begin(), target.columns.end());
  if (lda) {
    const Folds folds = split_into_folds(columns.simulated(), request.stats.width(), job);
    const Axes axes = discriminant_axes(columns.simulated(), target.columns, folds, job);
    choice.lda = add_axes(columns, axes, folds, "LDA", job);
  }
  columns.add_noise(options.noise_columns, options.seed, job);
  choice.names = columns.names();
  const Frame presorted = presort_columns(columns, job);
  const Predictors predictors(columns, presorted, choice.names.size(), {});

  Ballot observed(request.observed.rows, classes.count);
  Ballot out_of_bag(target.rows, classes.count);
  hold_vote(predictors, target, options, observed, out_of_bag, choice, job);
  std::vector<Vector> by_rank(all_posteriors ? classes.count : 1);
  for (size_t rank = 0; rank < by_rank.size(); ++rank) {
    by_rank[rank] =
        chance_of_rank(predictors, options, out_of_bag, choice.simulated_models, rank, job);
  }
  choice.posterior_probability = by_rank[0];
  for (size_t row = 0; all_posteriors && row < request.observed.rows; ++row) {
    for (size_t model = 0; model < classes.count; ++model)
      choice.model_probabilities.push_back(by_rank[observed.rank(row, model)][row]);
  }
  return choice;
}

}  // namespace weald::abc
