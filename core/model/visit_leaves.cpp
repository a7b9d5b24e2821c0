#include "model/visit_leaves.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "model/packed_tree.h"

namespace weald {
namespace {

constexpr size_t kFewRows = 8;
constexpr size_t kMostKeys = 1 << 21;   // that one thread holds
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

// Lists up to `most` of a block's rows from `row` up to `end`, and moves `row` past them.
size_t choose_rows(const uint64_t* mask, size_t first, uint32_t& row, size_t end, size_t most,
                   uint32_t* chosen) {
  size_t count = 0;
  if (mask == nullptr) {
    count = std::min(most, end - row);
    std::iota(chosen, chosen + count, row);
    row += count;
  }
  for (; row < end && count < most; ++row) {
    chosen[count] = row;
    count += (~mask[(first + row) / 64] >> ((first + row) % 64)) & 1;
  }
  return count;
}

// Small trees go in groups, so that a few rows stay in the nearest cache for all of them.
class PackedVisit {
 public:
  PackedVisit(const Schema& schema, const RowSource& source) : schema_(schema), source_(source) {}

  void run(std::span<const Member> members, size_t first, size_t rows, const RowMasks& skipped,
           const Job& job, const std::function<void(const Arrivals&)>& visit) {
    block_.read(schema_, source_, first, rows);
    const size_t group_words = std::max(kGroupWords, 512 * block_.width);
    const size_t chunk = std::clamp<size_t>(kChunkWords / block_.width, 64, kMostWalks);
    std::array<uint32_t, kMostWalks> chosen;
    std::array<uint32_t, kMostWalks> ends;
    for (size_t begin = 0, end = 0; begin < members.size(); begin = end) {
      for (size_t words = 0; end < members.size() && words < group_words; ++end) {
        if (trees_.size() == end - begin) trees_.emplace_back();
        words += 64 + trees_[end - begin].pack(schema_, *members[end].tree, block_);
      }
      for (uint32_t start = 0; start < rows; start += chunk) {
        job.throw_if_cancelled();
        for (size_t member = begin; member < end; ++member) {
          uint32_t row = start;
          const std::span own(
              chosen.data(), choose_rows(skipped.empty() ? nullptr : skipped[member].data(), first,
                                         row, std::min(rows, start + chunk), chunk, chosen.data()));
          trees_[member - begin].walk(block_, source_, own, ends.data());
          visit({.member = member,
                 .tree = *members[member].tree,
                 .first = first,
                 .rows = own,
                 .ends = ends.data()});
        }
      }
    }
  }

 private:
  static constexpr size_t kGroupWords = 1 << 15;
  static constexpr size_t kChunkWords = 1 << 14;

  const Schema& schema_;
  const RowSource& source_;
  KeyBlock block_;
  std::vector<PackedTree> trees_;
};

// Compares rough costs, for a block of that many rows.
bool repays_packing(const Schema& schema, std::span<const Member> members, const RowSource& source,
                    size_t rows) {
  if (source.stops_at_unseen || source.is_sparse() || members.empty()) return false;
  const size_t words = PackedTree::words(schema, members);
  const size_t saved = rows * std::bit_width(words) * (schema.categories.empty() ? 3 : 1);
  return words > 0 && saved > words + (schema.categories.empty() ? 100 : 2000) +
                                  (rows * schema.columns / members.size());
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
      const size_t count = choose_rows(mask, first, row, block.rows, kMostWalks, chosen.data());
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
  // Calls body(first, rows, worker) for even shares of at most that many rows.
  const auto share_out = [&](size_t most_rows, const auto& body) {
    const size_t tasks = ((rows - 1) / (most_rows * workers) + 1) * workers;
    Job(job, workers).parallel_for(tasks, [&](size_t task, size_t worker) {
      const size_t first = rows * task / tasks;
      body(first, (rows * (task + 1) / tasks) - first, worker);
    });
  };

  const size_t key_rows = std::max<size_t>(1, kMostKeys / model.schema.columns);
  const size_t walked = std::min(key_rows, rows / workers) / (skipped.empty() ? 1 : 3);
  if (repays_packing(model.schema, members, source, walked)) {
    std::vector<std::optional<PackedVisit>> visits(workers);
    share_out(key_rows, [&](size_t first, size_t count, size_t worker) {
      if (!visits[worker]) visits[worker].emplace(model.schema, source);
      visits[worker]->run(members, first, count, skipped, job, visit);
    });
    return;
  }
  std::vector<BlockMemory> memories(workers);
  share_out(source.most_rows(), [&](size_t first, size_t count, size_t worker) {
    visit_block(model, members, source, source.block(first, count, memories[worker]), first,
                skipped, job, visit);
  });
}

}  // namespace weald
