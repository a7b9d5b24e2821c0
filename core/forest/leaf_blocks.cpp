#include "forest/leaf_blocks.h"

#include <algorithm>

namespace weald {
namespace {

size_t block_rows(const Model& model, const RowSource& source) {
  constexpr size_t kMostLeaves = size_t{1} << 18;
  const size_t enough_blocks = std::max<size_t>(source.rows() / 16, 64);
  return std::min({source.most_rows(), enough_blocks,
                   std::max<size_t>(kMostLeaves / model.members.size(), 16)});
}

size_t count_blocks(const Model& model, const RowSource& source) {
  return (source.rows() + block_rows(model, source) - 1) / block_rows(model, source);
}

}  // namespace

size_t count_leaf_blocks(const Model& model, const RowSource& source) {
  constexpr size_t kMostTasks = 256;
  return std::min(count_blocks(model, source), kMostTasks);
}

void for_each_leaf_block(const Model& model, const RowSource& source, const RowMasks& skipped,
                         Job& job, const std::function<void(const LeafBlock&)>& use) {
  const size_t blocks = count_blocks(model, source);
  const size_t tasks = count_leaf_blocks(model, source);
  std::vector<BlockMemory> memories(job.workers(tasks));
  std::vector<std::vector<uint32_t>> all_nodes(memories.size());
  job.parallel_for(tasks, [&](size_t task, size_t worker) {
    for (size_t block = blocks * task / tasks; block < blocks * (task + 1) / tasks; ++block) {
      const size_t first = block * block_rows(model, source);
      const size_t rows = std::min(block_rows(model, source), source.rows() - first);
      std::vector<uint32_t>& nodes = all_nodes[worker];
      nodes.assign(model.members.size() * rows, kSkipped);
      visit_block(model, model.members, source, source.block(first, rows, memories[worker]), first,
                  skipped, job, [&](const Arrivals& arrivals) {
                    for (size_t i = 0; i < arrivals.rows.size(); ++i)
                      nodes[(arrivals.member * rows) + arrivals.rows[i]] = arrivals.ends[i];
                  });
      use({.number = task, .first = first, .rows = rows, .worker = worker, .nodes = nodes.data()});
    }
  });
}

}  // namespace weald
