#include "model/decision_paths.h"

#include <algorithm>
#include <span>
#include <utility>

#include "model/predict.h"

namespace weald {
namespace {

// Writes each row's nodes, plus `offset`, from nodes[places[row * step]] up to the next place. The
// rows go down a level at a time, so that their cache misses overlap. If the host has changed a row
// since its path was measured, the path is cut short rather than overrun.
void trace_rows(const Tree& tree, const RowBlock& block, int64_t offset,
                std::span<const int64_t> places, size_t step, std::span<int64_t> nodes) {
  struct Walk {
    uint32_t row;
    uint32_t split;
    int64_t* node;
  };
  std::vector<Walk> walks(block.rows);
  std::vector<const int64_t*> lasts(block.rows);
  for (uint32_t row = 0; row < block.rows; ++row) {
    const size_t next = (row * step) + 1;
    walks[row] = {.row = row, .split = 0, .node = &nodes[places[row * step]]};
    lasts[row] = next < places.size() ? &nodes[places[next] - 1] : &nodes.back();
    *walks[row].node = offset;
  }
  while (!walks.empty() && !tree.splits.empty()) {
    size_t kept = 0;
    for (const auto [row, index, node] : walks) {
      const Split& split = tree.splits[index];
      const uint32_t side = side_of(tree, split, block.at(row, split.feature()));
      node[1] = offset + (2 * int64_t{index}) + 1 + side;
      walks[kept] = {.row = row, .split = split.splits_before(side), .node = node + 1};
      kept +=
          static_cast<size_t>(!split.is_leaf(side)) & static_cast<size_t>(node + 1 < lasts[row]);
    }
    walks.resize(kept);
  }
}

}  // namespace

// The leaves give each path's length, and so its place. The rows then walk again to fill it in.
DecisionPaths decision_paths(const Model& model, const Table& table, Job& job) {
  const size_t trees = model.members.size();
  DecisionPaths paths{.row_starts = {}, .nodes = {}, .tree_starts = {0}};
  std::vector<std::vector<int64_t>> level_starts;
  for (const Member& member : model.members) {
    const Tree& tree = *member.tree;
    paths.tree_starts.push_back(paths.tree_starts.back() + static_cast<int64_t>(tree.nodes()));
    std::vector<int64_t>& starts = level_starts.emplace_back(1, 0);
    for (size_t first = 0; first < tree.splits.size();
         first = tree.splits[first].splits_before_children)
      starts.push_back(static_cast<int64_t>((2 * first) + 1));
  }
  std::vector<int64_t> places = apply(model, table, job);
  int64_t size = 0;
  for (size_t row = 0; row < table.rows; ++row) {
    job.throw_if_cancelled();
    paths.row_starts.push_back(size);
    for (size_t tree = 0; tree < trees; ++tree) {
      const int64_t leaf = std::exchange(places[(row * trees) + tree], size);
      size += std::ranges::upper_bound(level_starts[tree], leaf) - level_starts[tree].begin();
    }
  }
  paths.row_starts.push_back(size);
  reserve_large(paths.nodes, size);
  paths.nodes.resize(size);

  const RowSource source(model.schema, table);
  const size_t block_rows = std::min<size_t>(source.most_rows(), 256);
  const size_t blocks = (table.rows + block_rows - 1) / block_rows;
  std::vector<BlockMemory> memories(job.workers(blocks));
  job.parallel_for(blocks, [&](size_t number, size_t worker) {
    const size_t first = number * block_rows;
    const RowBlock block =
        source.block(first, std::min(block_rows, table.rows - first), memories[worker]);
    for (size_t tree = 0; tree < trees; ++tree) {
      job.throw_if_cancelled();
      trace_rows(*model.members[tree].tree, block, paths.tree_starts[tree],
                 std::span(places).subspan((first * trees) + tree), trees, paths.nodes);
    }
  });
  return paths;
}

}  // namespace weald
