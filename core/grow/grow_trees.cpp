#include "grow/grow_trees.h"

#include <memory>

#include "grow/tree_grower.h"
#include "support/error.h"

namespace weald {
namespace {

constexpr size_t kCellsPerThread = 1 << 13;  // of rows x candidates, in one tree

constexpr size_t kWideColumns = 256;

std::unique_ptr<Proposer> choose_proposer(const Recipe& recipe, const RunColumns* runs, Job& job) {
  if (recipe.remote != nullptr) return recipe.remote->create_proposer();
  if (runs == nullptr) return nullptr;
  return Proposer::create_restaged({recipe.frame, recipe.target, recipe.options.split}, *runs, job);
}

struct Workspace {
  Workspace(const Recipe& recipe, const RunColumns* runs, Job& whole, size_t threads)
      : job(whole, threads),
        grower({recipe.frame, recipe.target, recipe.options.split}, recipe.options,
               choose_proposer(recipe, runs, job), job) {
    if (recipe.wanted != nullptr) grower.follow(*recipe.wanted);
  }

  Job job;
  TreeGrower grower;
  std::vector<uint32_t> counts;
  LossWeights balanced;
};

// docs/benchmarks.md has the measurements behind the automatic choice.
bool restages(const Recipe& recipe) {
  const Search search = recipe.options.search;
  if (recipe.frame.is_sparse() && search == Search::kBucketed) {
    refuse(
        "search='bucketed' needs a rank for every cell, so it cannot take sparse X; use "
        "search='auto'");
  }
  if (recipe.frame.is_compact()) return false;
  if (search != Search::kAuto || recipe.frame.is_sparse()) return search != Search::kBucketed;
  // Restaging touches only the cells that differ from their column's commonest value, at several
  // times the cost for each. It gains most where it can skip most.
  const Frame& frame = recipe.frame;
  if (frame.columns() < kWideColumns) return false;
  const bool reads_most = 2 * recipe.options.split.draw.most >= frame.columns();
  return frame.uncommon_share() < (reads_most ? 0.08 : 0.03);
}

}  // namespace

void grow_trees(const Recipe& recipe, size_t first, size_t end, Job& job,
                const TreeConsumer& consume) {
  const Sampling& sampling = recipe.sampling;
  const std::shared_ptr<const RunColumns> runs =
      recipe.remote == nullptr && restages(recipe) ? recipe.frame.runs(job) : nullptr;
  const Bagger bagger(*sampling.plan);
  const size_t most_at_once = recipe.remote != nullptr ? recipe.remote->most_trees() : SIZE_MAX;
  Job growers(job, job.workers(std::min(end - first, most_at_once)));
  std::vector<std::unique_ptr<Workspace>> workspaces(growers.workers(end - first));
  // Threads that get no tree of their own help with one.
  const size_t useful =
      workspaces.size() *
      (1 + (recipe.frame.rows() * recipe.options.split.draw.most / kCellsPerThread));
  const size_t threads_each =
      std::min<size_t>(job.workers(useful) / workspaces.size(), 1 + (recipe.frame.rows() / 256));
  growers.parallel_for(end - first, [&](size_t task, size_t worker) {
    if (!workspaces[worker])
      workspaces[worker] = std::make_unique<Workspace>(recipe, runs.get(), job, threads_each);
    Workspace& own = *workspaces[worker];
    const RandomKey key = RandomKey::of_tree(recipe.seed, first + task);
    if (sampling.given_bags.empty()) {
      bagger.draw(key, own.counts, job);
    } else {
      Bagger(*sampling.given_bags[task]).draw(key, own.counts, job);
    }
    if (sampling.balances_bags) own.balanced = sampling.balanced_loss(recipe.target, own.counts);
    const LossWeights& weights = sampling.balances_bags ? own.balanced : sampling.loss;
    weights.apply(own.counts);
    const Growth& growth = own.grower.grow(key, own.counts, weights);
    consume({.index = first + task,
             .pre_tree = growth.pre_tree,
             .frontier = growth.frontier,
             .store = own.grower.store(),
             .weight_exponent = weights.exponent,
             .counts = own.counts});
    job.advance();
  });
}

}  // namespace weald
