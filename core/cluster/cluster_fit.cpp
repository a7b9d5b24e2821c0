#include "cluster/cluster_fit.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "cluster/cluster_column_search.h"
#include "cluster/cluster_leaves.h"
#include "cluster/cluster_out_of_bag.h"
#include "cluster/cluster_row_search.h"
#include "cluster/cluster_store.h"
#include "forest/fingerprint.h"
#include "model/finish_tree.h"
#include "model/format.h"
#include "support/error.h"

namespace weald::cluster {
namespace {

// All workers call it together.
uint64_t shared_fingerprint(const Share& share, Network& network) {
  uint64_t sum = 0;
  if (!share.own.slabs.empty()) {
    sum = fingerprint(share.schema, ColumnStore(share.own.slabs, share.schema).table(),
                      share.rows_of(network.rank()), share.rows);
  }
  Outbox out;
  out.fixed(sum);
  Mail mail = network.broadcast(out);
  sum = 0;
  for (Inbox& inbox : mail.inboxes) sum += inbox.fixed<uint64_t>();
  mail.finish();
  return sum;
}

class WorkerFit {
 public:
  WorkerFit(Share& share, const FitRequest& request, Network& network, Job& job)
      : share_(share),
        request_(request),
        network_(network),
        job_(job),
        reader_(request.settings),
        target_(share.y),
        seed_(reader_.take("random_state").whole(0, 0, INT64_MAX)),
        trees_(reader_.take("n_estimators").whole(1, 1, kMostTrees)),
        options_(reader_, share.schema, target_),
        sampling_(reader_, target_, share.weights, {}, {}, seed_) {
    options_.split.least_node_decrease = request.least_node_decrease;
    if (const SettingsReader::Entry bins = reader_.take("max_bins"); !bins.empty())
      binning_ = Binning(bins.whole(0, 2, INT32_MAX), sampling_.copies(), seed_);
    model_.kind = request.kind;
    model_.class_types.assign(target_.outputs.classes.size(), "float64");
    model_.settings = request.settings;
    model_.schema = share.schema;
    model_.outputs = target_.outputs;
    model_.add_training_set(std::make_shared<const TrainingSet>(
        TrainingSet{.rows = target_.rows,
                    .fingerprint = target_.fingerprint(),
                    .responses = {},
                    .x_fingerprint = shared_fingerprint(share, network)}));
  }

  FitPart run() {
    const SettingsReader::Entry partitioning{.name = "partitioning",
                                             .value = request_.partitioning};
    constexpr std::array kWays = {&WorkerFit::by_column, &WorkerFit::by_row, &WorkerFit::by_tree};
    (this->*kWays[partitioning.choice({"column", "row", "tree"})])();
    if (!model_.members.empty()) part_.model = serialize(model_);
    if (request_.out_of_bag) {
      model_.members.clear();
      network_.charge("out_of_bag");
      part_.out_of_bag_error = out_of_bag_error(gather_trees(), share_, target_, network_, job_);
    }
    return std::move(part_);
  }

 private:
  void by_column() {
    const ColumnPart part(share_, binning_, network_, job_);
    const Recipe recipe = begin_growing(part.frame());
    grow_in_lockstep(recipe, trees_, request_.memory,
                     *search_by_column(recipe, part, share_.entries, network_, job_), network_,
                     job_, keeper(recipe));
  }

  void by_row() {
    if (binning_.most_bins == 0) refuse("partitioning by row needs a limit on bins");
    const RowPart part(share_, binning_, network_, job_);
    const Recipe recipe = begin_growing(part.frame());
    grow_in_lockstep(recipe, trees_, request_.memory, *search_by_row(recipe, part, network_, job_),
                     network_, job_, keeper(recipe));
  }

  void by_tree() {
    const auto first = [&](size_t worker) { return trees_ * worker / network_.size(); };
    const auto grows = [&](size_t worker) { return first(worker) < first(worker + 1); };
    network_.charge("table");
    Slabs all =
        share_.fetch([&](size_t worker, size_t /*column*/) { return grows(worker); }, network_);
    if (!grows(network_.rank())) return;
    Table table = ColumnStore(all.slabs, share_.schema).table();
    all = {};
    const Frame frame(std::exchange(table, {}), share_.schema, binning_, job_);
    const Recipe recipe = begin_growing(frame);
    grow_trees(recipe, first(network_.rank()), first(network_.rank() + 1), job_, keeper(recipe));
  }

  // Frees what growing does not need.
  Recipe begin_growing(const Frame& frame) {
    binning_ = {};
    share_.y = share_.weights = {};
    if (!request_.out_of_bag) share_.own = {};
    return {.frame = frame,
            .target = target_,
            .options = options_,
            .sampling = sampling_,
            .seed = seed_};
  }

  TreeConsumer keeper(const Recipe& recipe) {
    return [this, &recipe](const GrownTree& grown) {
      const bool with_variances = model_.kind == "decision_tree" && model_.one_response();
      const auto tree = std::make_shared<Tree>(finish_tree(recipe, grown, with_variances));
      const std::scoped_lock lock(mutex_);
      if (with_variances) part_.variances = leaf_variances(*tree, target_);
      tree->members = {};
      model_.members.push_back({.tree = tree,
                                .plan = sampling_.plan,
                                .seed = seed_,
                                .index = grown.index,
                                .training_set = 0});
    };
  }

  Model gather_trees() {
    Outbox out;
    out.text(part_.model);
    Mail mail = network_.broadcast(out);
    std::vector<std::string_view> parts(network_.size());
    std::ranges::transform(mail.inboxes, parts.begin(), &Inbox::text);
    mail.finish();
    return join_parts(parts, trees_);
  }

  Share& share_;
  const FitRequest& request_;
  Network& network_;
  Job& job_;
  SettingsReader reader_;
  Target target_;
  uint64_t seed_;
  size_t trees_;
  TreeOptions options_;
  Sampling sampling_;
  Binning binning_;
  std::mutex mutex_;
  Model model_;
  FitPart part_;
};

}  // namespace

FitPart fit_part(Share& share, const FitRequest& request, Network& network, Job& job) {
  return WorkerFit(share, request, network, job).run();
}

Model join_parts(std::span<const std::string_view> parts, size_t trees) {
  Model model;
  for (const std::string_view bytes : parts) {
    if (bytes.empty()) continue;
    Model part = deserialize(bytes);
    if (model.members.empty()) {
      model = std::move(part);
      continue;
    }
    expect(part.schema == model.schema && part.outputs == model.outputs &&
               part.training_sets.size() == 1 &&
               part.training_sets[0]->rows == model.training_sets[0]->rows,
           "trees come from different tables");
    model.members.insert(model.members.end(), part.members.begin(), part.members.end());
  }
  std::ranges::sort(model.members, {}, &Member::index);
  bool whole = model.members.size() == trees && trees > 0;
  for (size_t i = 0; whole && i < trees; ++i) {
    whole = model.members[i].index == i;
    model.members[i].plan = model.members[0].plan;
  }
  if (!whole) refuse("the workers did not return each of the ", trees, " trees once");
  return model;
}

}  // namespace weald::cluster
