#include "boost/booster.h"

#include <algorithm>
#include <cmath>

#include "boost/training_scores.h"
#include "model/scores.h"
#include "support/error.h"

namespace weald {
namespace {

constexpr size_t kMostThreads = 1024;

EvaluationData training_tables(const BoostRequest& request) {
  const ForestRequest& given = request.training;
  training_rows(given);
  return {.x = given.x.rows > 0 ? given.x : given.presorted->decode(),
          .y = given.y,
          .sample_weights = given.sample_weights,
          .offsets = request.offsets};
}

bool has_finite_leaves(const Tree& tree, size_t width) {
  return std::ranges::all_of(width == 1 ? tree.leaf_values : tree.entry_values,
                             [](double value) { return std::isfinite(value); });
}

[[noreturn]] void refuse_overflow(size_t round) {
  refuse("the loss overflowed in round ", round + 1,
         "; lower learning_rate, raise l2_regularization, or rescale y and offset");
}

}  // namespace

Booster::Booster(const BoostRequest& request, bool has_users_loss, Job& job)
    : training_(training_tables(request)),
      reader_(request.training.settings),
      target_(training_.y),
      seed_(reader_.take("random_state").whole(0, 0, INT64_MAX)),
      schema_(choose_schema(reader_.take("categorical_features"), request.training)),
      sampling_(reader_, target_, training_.sample_weights, {}, {}, seed_),
      objective_(reader_, target_.outputs, has_users_loss),
      data_(target_, target_.outputs, sampling_.loss, training_.y.first_row),
      options_(reader_, schema_, objective_, data_),
      evaluation_(reader_, objective_, request.evaluation, training_),
      scores_(checked_offsets()),
      start_(objective_, data_, options_, scores_),
      frame_(bin(job)),
      binned_(frame_, count_copies(), job),
      cells_(objective_, data_, options_, start_),
      builder_((options_.on_device ? gpu_histograms : cpu_histograms)(binned_,
                                                                      cells_.units().layout.lanes)),
      threads_(job.workers(kMostThreads)),
      grower_(binned_, objective_, data_, options_, cells_, *builder_, threads_) {
  model_.kind = kBoostedKind;
  model_.class_types = request.training.class_types;
  model_.settings = request.training.settings;
  model_.settings.erase("device");
  model_.settings["loss"] = std::string(name_of(objective_.loss));
  if (!training_.offsets.columns.empty()) model_.settings[kOffsetSetting] = true;
  model_.schema = frame_.schema();
  model_.outputs = target_.outputs;
  model_.add_training_set(std::make_shared<const TrainingSet>(
      TrainingSet{.rows = target_.rows, .fingerprint = target_.fingerprint(), .responses = {}}));
  model_.boosting = {.link = objective_.link,
                     .base_scores = {},
                     .trees_per_round = options_.trees_per_round,
                     .metric = evaluation_.metric().name(),
                     .history = {}};
}

std::vector<double> Booster::checked_offsets() const {
  reader_.refuse_unread();
  check_domain(objective_.loss, "loss", objective_, data_);
  return transposed(read_offsets(training_.offsets, data_.rows, objective_.scores), data_.rows);
}

// How many copies each row stands for, to find the levels that are lone; none if nothing asks. A
// whole sample weight is a count, but a class weight is not.
std::vector<uint32_t> Booster::count_copies() const {
  if (schema_.categories.empty() || options_.category_smoothing == 0) return {};
  SettingsReader none({});
  std::vector<uint32_t> copies =
      Sampling(none, target_, training_.sample_weights, {}, {}, 0).copies();
  for (size_t row = 0; row < copies.size(); ++row) copies[row] *= data_.weight(row) > 0 ? 1 : 0;
  return copies;
}

Frame Booster::bin(Job& job) {
  return {training_.x, schema_, Binning(options_.max_bins, sampling_.copies(), seed_), job};
}

void Booster::start_from(const std::vector<double>& base_scores) {
  model_.boosting.base_scores = base_scores;
  for (size_t score = 0; score < base_scores.size(); ++score) {
    for (double& value : std::span(scores_).subspan(score * data_.rows, data_.rows))
      value += base_scores[score];
  }
  evaluation_.start(model_, sampling_.class_factors);
}

void Booster::grow_round(const Derivatives* given, Crew& crew) {
  const size_t round = model_.rounds();
  if (given != nullptr && round == 0 && !options_.ridge && !target_.outputs.classifies())
    start_.limit_ridges(data_, given->curvatures);
  if (!cells_.update(scores_.data(), given, crew)) refuse_overflow(round);
  builder_->start_round(cells_.cells());
  const TreeFinisher finisher{.frame = frame_,
                              .objective = objective_,
                              .data = data_,
                              .options = options_,
                              .start = start_,
                              .units = cells_.units(),
                              .scores = scores_};
  for (size_t tree = 0; tree < options_.trees_per_round; ++tree) {
    const size_t index = model_.members.size();
    const BoostedGrowth& growth = grower_.grow(RandomKey::of_tree(seed_, index), crew);
    model_.members.push_back({.tree = std::make_shared<const Tree>(finisher.finish(growth, crew)),
                              .plan = sampling_.plan,
                              .seed = seed_,
                              .index = index,
                              .training_set = 0});
    if (!has_finite_leaves(*model_.members.back().tree, objective_.scores)) refuse_overflow(round);
  }
  add_new_trees(crew);
}

void Booster::add_new_trees(Crew& crew) {
  for (const Member& member : std::span(model_.members).last(options_.trees_per_round))
    add_to_training_scores(binned_, *member.tree, objective_.scores, scores_.data(), crew);
}

// A constrained tree stays monotone only if all its leaves shrink together.
void Booster::shorten_round(std::span<const double> before, std::span<const double> gradients,
                            double factor, Crew& crew) {
  const size_t width = objective_.scores;
  for (Member& member : std::span(model_.members).last(options_.trees_per_round)) {
    Tree tree = *member.tree;
    std::vector<double>& values = width == 1 ? tree.leaf_values : tree.entry_values;
    const std::vector<uint32_t> leaves = training_leaves(binned_, tree, crew);
    std::vector<double> slopes(values.size() / width);
    for (size_t i = 0; i < gradients.size(); ++i) {
      const size_t row = i % data_.rows;
      slopes[leaves[row]] +=
          data_.weight(row) * gradients[i] * values[(leaves[row] * width) + (i / data_.rows)];
    }
    for (size_t i = 0; i < values.size(); ++i) {
      if (!(slopes[i / width] <= 0) || !options_.directions.empty() || factor == 0)
        values[i] *= factor;
    }
    member.tree = std::make_shared<const Tree>(std::move(tree));
  }
  std::ranges::copy(before, scores_.begin());
  add_new_trees(crew);
}

void Booster::keep_round(Job& job) {
  evaluation_.add_round(model_, job);
  job.advance();
}

Model Booster::finish() const {
  Model model = model_;
  model.members.resize(evaluation_.rounds_to_keep() * options_.trees_per_round);
  return model;
}

Model boost(const BoostRequest& request, Job& job) {
  Booster booster(request, false, job);
  booster.start_from(booster.usual_base_scores());
  Crew crew(job, booster.threads());
  while (!booster.done()) {
    booster.grow_round(nullptr, crew);
    booster.keep_round(job);
    booster.end_round(booster.evaluation().measure(booster.model()));
  }
  return booster.finish();
}

}  // namespace weald
