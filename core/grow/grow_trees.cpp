#include "grow/grow_trees.h"

#include <memory>

#include "grow/depth_first.h"

namespace weald {
namespace {

struct Workspace {
  Workspace(const Recipe& recipe, const Job& job)
      : grower(recipe.frame, recipe.target, recipe.options, job) {}

  DepthFirstGrower grower;
  std::vector<uint32_t> counts;
  LossWeights balanced;
  PreTree pre_tree;
  FrontierMap frontier;
};

}  // namespace

void grow_trees(const Recipe& recipe, size_t first, size_t end, Job& job,
                const TreeConsumer& consume) {
  const Sampling& sampling = recipe.sampling;
  const Bagger bagger(sampling.plan);
  std::vector<std::unique_ptr<Workspace>> workspaces(job.workers(end - first));
  job.parallel_for(end - first, [&](size_t task, size_t worker) {
    if (!workspaces[worker]) workspaces[worker] = std::make_unique<Workspace>(recipe, job);
    Workspace& own = *workspaces[worker];
    const RandomKey key = RandomKey::of_tree(recipe.seed, first + task);
    bagger.draw(key, own.counts, job);
    if (sampling.balances_bags) {
      own.balanced = LossWeights(balancing_weights<uint32_t>(recipe.target, own.counts));
    }
    const LossWeights& weights = sampling.balances_bags ? own.balanced : sampling.loss;
    weights.apply(own.counts);
    own.grower.grow(key, own.counts, weights, own.pre_tree, own.frontier);
    consume({.index = first + task,
             .pre_tree = own.pre_tree,
             .frontier = own.frontier,
             .weights = weights});
    job.advance();
  });
}

}  // namespace weald
