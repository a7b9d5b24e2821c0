#include "model/visit_leaves.h"

#include <algorithm>
#include <array>

namespace weald {
namespace {

constexpr size_t kFewRows = 8;
constexpr size_t kWalksPerTask = 8192;  // fewer do not repay a thread

void visit_by_row(std::span<const Member> members, const RowBlock& block,
                  const std::function<void(const Arrivals&)>& visit) {
  std::array<uint32_t, kMostWalks + kWalkPadding> ends;
  for (uint32_t row = 0; row < block.rows; ++row) {
    for (size_t first = 0; first < members.size(); first += kMostWalks) {
      const auto some = members.subspan(first, std::min(kMostWalks, members.size() - first));
      walk_trees(some, block, row, ends.data());
      for (size_t i = 0; i < some.size(); ++i) {
        visit({.member = first + i,
               .tree = *some[i].tree,
               .first = 0,
               .rows = {&row, 1},
               .ends = &ends[i]});
      }
    }
  }
}

}  // namespace

void visit_block(const Model& model, std::span<const Member> members, const RowSource& source,
                 const RowBlock& block, size_t first, const RowMasks& skipped, const Job& job,
                 const std::function<void(const Arrivals&)>& visit) {
  WalkRows* const walk = source.stops_at_unseen
                             ? walk_rows_while_seen
                             : row_walker(!model.schema.categories.empty(), block.is_float);
  std::array<uint32_t, kMostWalks + kWalkPadding> chosen;
  std::array<uint32_t, kMostWalks + kWalkPadding> ends;
  for (size_t member = 0; member < members.size(); ++member) {
    job.throw_if_cancelled();
    const Tree& tree = *members[member].tree;
    const uint64_t* mask = skipped.empty() ? nullptr : skipped[member].data();
    for (uint32_t row = 0; row < block.rows;) {
      size_t count = 0;
      for (; row < block.rows && count < kMostWalks; ++row) {
        chosen[count] = row;
        count += mask == nullptr ? 1 : (~mask[(first + row) / 64] >> ((first + row) % 64)) & 1;
      }
      walk(tree, block, count, chosen.data(), ends.data());
      visit({.member = member,
             .tree = tree,
             .first = first,
             .rows = {chosen.data(), count},
             .ends = ends.data()});
    }
  }
}

void visit_leaves(const Model& model, std::span<const Member> members, const RowSource& source,
                  const RowMasks& skipped, Job& job,
                  const std::function<void(const Arrivals&)>& visit) {
  const size_t rows = source.rows();
  if (rows == 0) return;
  if (rows <= std::min(kFewRows, source.most_rows()) && skipped.empty() &&
      !source.stops_at_unseen) {
    BlockMemory memory;
    visit_by_row(members, source.block(0, rows, memory), visit);
    return;
  }
  const size_t workers =
      job.workers(std::min(rows / kFewRows, rows * members.size() / kWalksPerTask));
  const size_t most_rows = source.most_rows();
  const size_t tasks = ((rows - 1) / (most_rows * workers) + 1) * workers;
  std::vector<BlockMemory> memories(job.workers(tasks));
  job.parallel_for(tasks, [&](size_t task, size_t worker) {
    const size_t first = rows * task / tasks;
    const RowBlock block =
        source.block(first, (rows * (task + 1) / tasks) - first, memories[worker]);
    visit_block(model, members, source, block, first, skipped, job, visit);
  });
}

}  // namespace weald
