#include "forest/train.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "device/gpu_search.h"
#include "forest/fingerprint.h"
#include "forest/intervals.h"
#include "forest/out_of_bag.h"
#include "model/finish_tree.h"
#include "support/error.h"

namespace weald {
namespace {

void check_shape(const Table& x) {
  if (x.rows == 0) refuse("X is empty: it has 0 rows, and at least 1 is required");
  if (x.width() == 0)
    refuse("X is empty: it has 0 feature(s) (shape=(", x.rows,
           ", 0)) while a minimum of 1 is required.");
  check_size(x.rows, x.width());
}

Target read_target(SettingsReader& reader, const ForestRequest& request) {
  training_rows(request);
  return Target(request.y, reader.take("skip_missing_y").flag(false));
}

size_t count_trees(SettingsReader& reader, const ForestRequest& request) {
  const size_t trees = reader.take("n_estimators").whole(1, 1, kMostTrees);
  if (request.earlier && trees < request.earlier->members.size()) {
    refuse("n_estimators=", trees, " must be at least the ", request.earlier->members.size(),
           " trees already fitted when warm_start is on");
  }
  return trees;
}

// Given without a value, it keeps them too, but not in a saved model.
bool wants_leaves(const SettingsReader::Entry& entry) {
  return entry.empty() ? entry.given : entry.flag(false);
}

std::optional<std::vector<size_t>> categorical_columns(const SettingsReader::Entry& entry,
                                                       size_t columns) {
  if (entry.empty()) return std::nullopt;
  const auto* given = entry.get<std::vector<double>>();
  if (given == nullptr) entry.refuse("a list of columns");
  std::vector<size_t> positions;
  for (const double position : *given) {
    if (!(position >= 0 && position < static_cast<double>(columns) &&
          position == std::trunc(position))) {
      refuse(entry.name, " lists column ", number_text(position), ", but X has ", columns,
             " columns");
    }
    positions.push_back(static_cast<size_t>(position));
  }
  return positions;
}

}  // namespace

size_t training_rows(const ForestRequest& request) {
  if (!request.presorted) check_shape(request.x);
  const size_t rows = request.presorted ? request.presorted->rows() : request.x.rows;
  if (request.y.rows != rows) refuse("X has ", rows, " rows, but y has ", request.y.rows);
  return rows;
}

Schema choose_schema(const SettingsReader::Entry& categorical, const ForestRequest& request) {
  const auto listed = categorical_columns(
      categorical, request.presorted ? request.presorted->columns() : request.x.width());
  if (!request.presorted && !request.earlier) return Schema::of(request.x, listed);
  const Schema& schema = request.earlier ? request.earlier->schema : request.presorted->schema();
  const auto is_categorical = [&](size_t column) { return schema.categories.contains(column); };
  if (listed && (listed->size() != schema.categories.size() ||
                 !std::ranges::all_of(*listed, is_categorical))) {
    refuse(categorical.name, " differs from that of the ",
           request.earlier ? "earlier fit" : "presorted frame; set it when presorting");
  }
  return schema;
}

GivenBags draw_bags(const ForestRequest& request, const Sampler& sampler) {
  SettingsReader reader(request.settings);
  const size_t rows = training_rows(request);
  GivenBags bags;
  for (size_t tree = request.earlier ? request.earlier->members.size() : 0,
              end = count_trees(reader, request);
       tree < end; ++tree) {
    const std::vector<double> drawn = sampler(tree, rows);
    if (drawn.empty() || drawn.size() > kMostDraws)
      refuse("sampler gave ", drawn.size(), " rows for tree ", tree, "; it must give from 1 to ",
             kMostDraws);
    std::vector<uint32_t> counts(rows);
    for (const double row : drawn) {
      const double index = row - static_cast<double>(request.y.first_row);
      if (!(index >= 0 && index < static_cast<double>(rows) && index == std::trunc(index))) {
        refuse("sampler gave row ", number_text(row), ", but the rows are ", request.y.first_row,
               " to ", rows - 1 + request.y.first_row);
      }
      ++counts[static_cast<size_t>(index)];
    }
    const auto plan = std::make_shared<BagPlan>();
    plan->rows = rows;
    plan->draws = drawn.size();
    plan->chosen.reserve(drawn.size());
    for (uint32_t row = 0; row < rows; ++row)
      plan->chosen.insert(plan->chosen.end(), counts[row], row);
    bags.push_back(plan);
  }
  return bags;
}

std::shared_ptr<const Frame> presort(const Table& x, const Setting& categorical, Job& job) {
  check_shape(x);
  const auto listed =
      categorical_columns({.name = "categorical_features", .value = categorical}, x.width());
  return std::make_shared<const Frame>(x, Schema::of(x, listed), Binning(), job);
}

Training::Training(const ForestRequest& request, Job& job)
    : request_(request),
      reader_(request.settings),
      target_(read_target(reader_, request)),
      seed_(reader_.take("random_state").whole(0, 0, INT64_MAX)),
      schema_(choose_schema(reader_.take("categorical_features"), request)),
      options_(reader_, schema_, target_),
      sampling_(reader_, target_, request.sample_weights, request.groups, request.bags, seed_),
      trees_(count_trees(reader_, request)),
      out_of_bag_(reader_.take("oob_score").flag(false)),
      keep_leaves_(wants_leaves(reader_.take("keep_leaves"))),
      frame_(request.presorted) {
  const SettingsReader::Entry max_bins = reader_.take("max_bins");
  const size_t bins = max_bins.empty() ? 0 : max_bins.whole(0, 2, INT32_MAX);
  on_gpu_ = gpu::is_wanted(reader_.take("device"));
  reader_.refuse_unread();
  if (on_gpu_) gpu::check_supported(options_, frame_ ? frame_->is_sparse() : !!request.x.sparse);
  const bool outlined = on_gpu_ && gpu::ranks_alone(request.x, schema_, bins);
  if (request.x.on_gpu && (!outlined || out_of_bag_))
    refuse("this fit needs X in the host's memory");
  const bool adds_trees = !request.earlier || trees_ > request.earlier->members.size();
  if (out_of_bag_ && adds_trees && !sampling_.leaves_rows_out())
    refuse("oob_score needs bootstrap, or no row is out of bag");
  if (request.earlier && target_.outputs != request.earlier->outputs) {
    refuse("with warm_start, y must have the same outputs and classes as in the earlier fit");
  }
  if (request.earlier &&
      monotone_constraints(request.settings) != monotone_constraints(request.earlier->settings)) {
    refuse(
        "with warm_start, monotonic_cst must stay as it was, or the earlier trees would break it");
  }
  if (request.earlier && out_of_bag_) {
    check_training_y(*request.earlier, target_);
    check_training_x(*request.earlier, table());
  }
  if (outlined) {
    schema_.check(request.x);
    frame_ = std::make_shared<const Frame>(target_.rows, schema_);
  } else if (!frame_ || frame_->most_bins() != bins || frame_->schema() != schema_) {
    frame_ = std::make_shared<const Frame>(
        table(), schema_, bins > 0 ? Binning(bins, sampling_.copies(), seed_) : Binning(), job);
  }
}

const Table& Training::table() {
  if (request_.x.rows > 0) return request_.x;
  if (decoded_.rows == 0) decoded_ = request_.presorted->decode();
  return decoded_;
}

uint64_t Training::x_fingerprint() const {
  return request_.x.rows > 0 ? fingerprint(frame_->schema(), request_.x)
                             : fingerprint(*request_.presorted);
}

Recipe Training::recipe(Job& job) {
  Recipe recipe{.frame = *frame_,
                .target = target_,
                .options = options_,
                .sampling = sampling_,
                .seed = seed_};
  if (on_gpu_ && !remote_) remote_ = std::make_unique<gpu::Search>(recipe, request_.x, job);
  recipe.remote = remote_.get();
  return recipe;
}

Model Training::fit(Job& job) {
  Model model = request_.earlier ? *request_.earlier : Model();
  model.kind = request_.kind;
  model.class_types = request_.class_types;
  model.settings = request_.settings;
  model.settings.erase("search");
  model.settings.erase("device");
  model.schema = frame_->schema();
  model.outputs = target_.outputs;
  model.out_of_bag = {};
  const size_t first = model.members.size();
  model.members.resize(trees_);
  const uint64_t training_set =
      first == trees_ ? 0
                      : model.add_training_set(std::make_shared<const TrainingSet>(TrainingSet{
                            .rows = target_.rows,
                            .fingerprint = target_.fingerprint(),
                            .responses = keep_leaves_ ? target_.values : std::vector<double>(),
                            .x_fingerprint = x_fingerprint()}));
  const Recipe recipe = this->recipe(job);
  grow_trees(recipe, first, trees_, job, [&](const GrownTree& grown) {
    model.members[grown.index] = {
        .tree = std::make_shared<const Tree>(finish_tree(recipe, grown, keep_leaves_)),
        .plan = request_.bags.empty() ? sampling_.plan : request_.bags[grown.index - first],
        .seed = seed_,
        .index = grown.index,
        .training_set = training_set};
  });
  if (out_of_bag_) {
    model.out_of_bag = score_out_of_bag(model, table(), target_, job);
    calibrate_intervals(model, RowSource(model.schema, table()), sampling_.copies(), job);
  }
  return model;
}

PruningPath Training::pruning_path(Job& job) {
  TreeOptions unpruned = options_;
  unpruned.pruning_alpha = 0;
  unpruned.split.measures_root = true;
  if (on_gpu_) gpu::check_supported(unpruned, false);
  PruningPath path;
  grow_trees({.frame = *frame_,
              .target = target_,
              .options = unpruned,
              .sampling = sampling_,
              .seed = seed_},
             0, 1, job,
             [&](const GrownTree& grown) { path = weald::pruning_path(grown.pre_tree); });
  return path;
}

}  // namespace weald
