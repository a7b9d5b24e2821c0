#include "forest/stream.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "forest/neighbours.h"
#include "forest/quantiles.h"
#include "forest/reached_tree.h"
#include "grow/leaf_litter.h"
#include "grow/tree_window.h"
#include "model/finish_tree.h"
#include "model/predict.h"

namespace weald {
namespace {

// Sends the same rows down many trees. Dense rows are converted once; sparse ones stay as they are.
class LeafFinder {
 public:
  LeafFinder(const Schema& schema, const Table& table)
      : source_(schema, table), categorical_(!schema.categories.empty()) {
    if (table.sparse) return;
    const size_t most = source_.most_rows();
    memories_.resize((table.rows + most - 1) / most);
    for (size_t first = 0; first < table.rows; first += most) {
      blocks_.push_back(
          source_.block(first, std::min(most, table.rows - first), memories_[first / most]));
    }
  }

  const RowSource& source() const { return source_; }

  // For each row, its place among the tree's leaves.
  std::vector<uint32_t> leaves(const Tree& tree) const {
    std::vector<uint32_t> found(source_.rows());
    for (size_t row = 0; blocks_.empty() && row < found.size(); ++row) {
      NodeRef at = tree.root();
      while (!at.is_leaf) {
        const Split& split = tree.splits[at.index];
        at = tree.child(at.index, side_of(tree, split, source_.at(row, split.feature())));
      }
      found[row] = at.index;
    }
    std::array<uint32_t, kMostWalks + kWalkPadding> rows{};
    std::array<uint32_t, kMostWalks + kWalkPadding> ends{};
    uint32_t* out = found.data();
    for (const RowBlock& block : blocks_) {
      WalkRows* const walk = row_walker(categorical_, block.is_float);
      for (size_t first = 0; first < block.rows; first += kMostWalks) {
        const size_t count = std::min(kMostWalks, block.rows - first);
        std::iota(rows.begin(), rows.begin() + count, first);
        walk(tree, block, count, rows.data(), ends.data());
        for (size_t i = 0; i < count; ++i) out[rows[i]] = tree.at(ends[i]).index;
      }
      out += block.rows;
    }
    return found;
  }

 private:
  RowSource source_;
  bool categorical_;
  std::vector<BlockMemory> memories_;
  std::vector<RowBlock> blocks_;
};

// Quantiles need either each row's list of neighbours, or each tree's reached leaves. The leaves
// are never more than the fitted forest holds. Lists do not grow with the trees, but each may come
// to hold every training row, at about five times the bytes that a draw takes in a leaf.
bool lists_are_smaller(size_t rows, size_t trees, const BagPlan& plan) {
  const uint64_t draws = plan.draws == 0 ? plan.rows : std::min(plan.draws, plan.rows);
  return 5 * rows <= trees * draws / plan.rows;
}

}  // namespace

StreamedForest::StreamedForest(const ForestRequest& request, Job& job)
    : training_(std::make_unique<Training>(request, job)) {
  outline_.settings = request.settings;
  outline_.schema = training_->frame()->schema();
  outline_.outputs = training_->target().outputs;
}

Streamed StreamedForest::predict(const Table& table,
                                 const std::optional<std::vector<double>>& levels, Job& job) {
  if (levels) {
    require_distributions(outline_, "quantiles");
    check_levels(*levels);
  }
  Model kept = outline_;
  Streamed result = add_up(table, levels.value_or(std::vector<double>()), 1, kept, job);
  mend_overflow(result.predictions,
                [&] { return add_up(table, {}, kHeadroom, kept, job).predictions; });
  training_.reset();  // a fitted forest, too, is rid of the presort before it finds quantiles
  if (levels && !kept.members.empty())
    result.quantiles = quantiles(kept, table, *levels, {}, job).values;
  return result;
}

Streamed StreamedForest::add_up(const Table& table, std::span<const double> levels, double factor,
                                Model& kept, Job& job) {
  const LeafFinder finder(outline_.schema, table);
  const WantedRows wanted{.count = table.rows, .value = [&](size_t row, size_t column) {
                            return finder.source().at(row, column);
                          }};
  Recipe recipe = training_->recipe(job);
  recipe.wanted = &wanted;
  const Target& target = training_->target();
  const size_t width = target.outputs.width();
  const bool lists_rows = lists_are_smaller(table.rows, training_->trees(), *recipe.sampling.plan);
  const size_t weighed = !levels.empty() && lists_rows ? table.rows : 0;
  const bool keeps_trees = !levels.empty() && !lists_rows;
  Streamed result{.predictions = std::vector<double>(table.rows * width),
                  .quantiles = std::vector<double>(weighed * width * levels.size())};
  Neighbourhoods neighbourhoods(weighed, target.rows);
  if (keeps_trees) {
    kept.members.resize(training_->trees());
    kept.training_sets = {std::make_shared<const TrainingSet>(
        TrainingSet{.rows = target.rows, .responses = target.values})};
  }
  stream_trees(recipe, training_->trees(), job, [&](const GrownTree& grown) -> TreeStep {
    Tree finished = finish_tree(recipe, grown, !levels.empty());
    std::vector<uint32_t> reached = finder.leaves(finished);
    if (keeps_trees)
      kept.members[grown.index].tree =
          std::make_shared<const Tree>(reached_tree(finished, reached));
    return [&, tree = std::move(finished), leaves = std::move(reached)] {
      for (size_t row = 0; row < leaves.size(); ++row)
        add_leaf_value(outline_, tree, leaves[row], factor, &result.predictions[row * width]);
      for (size_t row = 0; row < weighed; ++row) {
        job.throw_if_cancelled();
        neighbourhoods.add(row, tree.members, leaves[row]);
      }
    };
  });
  for (double& sum : result.predictions) sum /= static_cast<double>(training_->trees()) * factor;
  const std::vector<std::vector<Neighbour>> lists = neighbourhoods.finish(job);
  job.parallel_for(weighed, weighed * training_->trees(), [&](size_t row, size_t /*worker*/) {
    for (size_t output = 0; output < width; ++output) {
      weighted_quantiles(lists[row], target.responses(output), levels,
                         &result.quantiles[((row * width) + output) * levels.size()]);
    }
  });
  return result;
}

}  // namespace weald
