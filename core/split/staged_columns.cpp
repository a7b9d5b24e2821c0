#include "split/staged_columns.h"

#include <algorithm>

namespace weald {
namespace {

// std::lower_bound on positions, without a branch to mispredict. The last boundary is the answer at
// the latest.
template <class Boundary>
size_t first_from(const std::vector<Boundary>& boundaries, uint32_t position) {
  size_t first = 0;
  for (size_t length = boundaries.size(); length > 1; length -= length / 2) {
    first += boundaries[first + (length / 2) - 1].position < position ? length / 2 : 0;
  }
  return first;
}

}  // namespace

StagedColumns::StagedColumns(const Frame& frame, const RunColumns& runs)
    : runs_(runs),
      positions_(frame.rows()),
      entries_(runs.entries() + 1),
      boundaries_(frame.columns(), runs.columns.slots()) {}

void StagedColumns::begin_tree(NodeRows root) {
  root_ = root;
  std::ranges::fill(positions_, kNoRank);
  update_positions(root);
  for (auto& boundaries : boundaries_.items()) boundaries.clear();
}

void StagedColumns::update_positions(NodeRows node) {
  uint32_t* __restrict positions = positions_.data();
  const uint32_t first = position_of(node);
  for (uint32_t i = 0; i < node.size; ++i) positions[node.rows[i]] = first + i;
}

void StagedColumns::restage(size_t feature, std::span<const uint32_t> positions,
                            Buffer<RankEntry>& spare) {
  const RunColumn& column = runs_.columns[feature];
  RankEntry* entries = entries_.data() + runs_.firsts[feature];
  std::vector<Boundary>& boundaries = boundaries_[feature];
  if (boundaries.empty()) {
    uint32_t bagged = 0;
    column.for_each([&](uint32_t row, uint32_t rank) {
      entries[bagged] = {row, rank};
      bagged += static_cast<uint32_t>(positions_[row] != kNoRank);
    });
    boundaries = {{0, 0}, {static_cast<uint32_t>(root_.size), bagged}};
  }
  // New boundaries are appended, and then merged in from the back.
  const size_t known = boundaries.size();
  const size_t start = first_from(boundaries, positions.front());
  for (size_t next = start; !positions.empty();) {
    while (boundaries[next].position < positions.front()) ++next;
    size_t inside = 0;
    while (inside < positions.size() && positions[inside] < boundaries[next].position) ++inside;
    if (inside > 0) {
      boundaries.resize(boundaries.size() + inside);
      partition(entries, boundaries[next - 1].entry, boundaries[next].entry,
                positions.first(inside), &*(boundaries.end() - static_cast<ptrdiff_t>(inside)),
                spare.reserve(column.size + 1));
    }
    positions = positions.subspan(std::max<size_t>(inside, 1));
  }
  static_assert(sizeof(Boundary) == sizeof(RankEntry));
  size_t added = boundaries.size() - known;
  auto* fresh = reinterpret_cast<Boundary*>(spare.reserve(added + 1));
  std::copy_n(boundaries.data() + known, added, fresh);
  for (size_t old = known; added > 0;) {
    Boundary& last = boundaries[old + added - 1];
    last = boundaries[old - 1].position > fresh[added - 1].position ? boundaries[--old]
                                                                    : fresh[--added];
  }
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the positions
void StagedColumns::partition(RankEntry* entries, uint32_t first, uint32_t end,
                              std::span<const uint32_t> positions, Boundary* out,
                              RankEntry* spare) const {
  if (positions.empty()) return;
  const size_t half = positions.size() / 2;
  const uint32_t pivot = positions[half];
  const uint32_t* position_of = positions_.data();
  size_t middle = first;
  for (size_t i = first; i < end; ++i) {
    const RankEntry entry = entries[i];
    entries[middle] = spare[i - middle] = entry;
    middle += static_cast<size_t>(position_of[entry.index] < pivot);
  }
  std::copy_n(spare, end - middle, entries + middle);
  out[half] = {pivot, static_cast<uint32_t>(middle)};
  partition(entries, first, out[half].entry, positions.first(half), out, spare);
  partition(entries, out[half].entry, end, positions.subspan(half + 1), out + half + 1, spare);
}

RankList StagedColumns::list(size_t feature, const NodeRows& node) const {
  const Boundary* from = &boundaries_[feature][first_from(boundaries_[feature], position_of(node))];
  return {.entries = {entries_.data() + runs_.firsts[feature] + from[0].entry,
                      from[1].entry - from[0].entry},
          .implicit = runs_.columns[feature].implicit,
          .positions = positions_.data(),
          .origin = from->position};
}

}  // namespace weald
