#include "grower.h"
#include "levels.h"

namespace weald::gpu {
namespace {

// Closes up the categorical splits' levels, in no fixed order.
void list_levels(Stream& stream, Level level, uint32_t* listed) {
  stream.each(level.count, [=] WEALD_SHARED(size_t node) {
    Found& found = level.found[node];
    const uint32_t count = found.left_levels + found.right_levels;
    if (found.left_rows == 0 || count == 0) return;
    found.first_level = add_to(level.extent->levels, count);
    for (uint32_t i = 0; i < count; ++i)
      listed[found.first_level + i] = level.levels[level.starts[node] + i];
  });
}

void pack_marks(Stream& stream, Level level, const uint32_t* starts, uint8_t* marks) {
  stream.each(level.places, [=] WEALD_SHARED(size_t place) {
    const uint32_t node = level.owners[place];
    const size_t offset = place - level.starts[node];
    if (offset % 8 != 0) return;
    const size_t count = level.found[node].left_rows > 0 ? level.nodes[node].size - offset : 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < 8 && i < count; ++i)
      bits |= uint32_t{level.tree.goes_left[level.row_at(place + i)]} << i;
    marks[starts[node] + (offset / 8)] = static_cast<uint8_t>(bits);
  });
}

}  // namespace

// The most that a tree can take, with half as much again for arrays that have grown by steps.
size_t Grower::count_room(const Data& data) {
  const size_t row = (8 * (data.columns + 1)) + (8 * data.outputs) + 48;
  const size_t node = sizeof(Node) + sizeof(Cells) + sizeof(Found) + (16 * data.outputs) +
                      (12 * data.width) + (4 * data.candidates) + 32;
  const size_t entry =
      36 + (8 * data.width) +
      (data.categorical_count > 0 ? 16 + (8 * LevelSearch::reals_each(data.width)) : 0);
  const size_t entries =
      std::max(data.rows, std::min(batch_entries(data), data.rows * data.positions));
  const size_t bytes = ((row * data.rows) + (node * data.rows / 2) + (entry * entries) +
                        (8 * data.all_levels * (1 + data.width))) /
                       2 * 3;
  const size_t free = Stream::free_bytes();
  if (bytes > free) out_of_memory("one tree", bytes, free);
  return free / bytes;
}

void Grower::begin_tree(const Bag& bag) {
  const Data& data = level_.data;
  const size_t sums = data.responses != nullptr ? data.outputs * data.rows : 0;
  level_.tree = {.staged = memory_.staged.reserve(2 * (data.columns + 1) * bag.size),
                 .size = bag.size,
                 .extra_weight = bag.extra_weight,
                 .units = bag.units,
                 .counts = stream_.zeroed(memory_.counts, data.rows),
                 .real_weights = stream_.upload(memory_.real_weights, bag.weights, data.rows),
                 .weights = memory_.weights.reserve(data.rows),
                 .sums = memory_.sums.reserve(sums),
                 .goes_left = memory_.goes_left.reserve(data.rows),
                 .root = memory_.root.reserve(1),
                 .root_origins = memory_.root_origins.reserve(data.outputs),
                 .root_totals = stream_.zeroed(memory_.root_totals, data.smooths ? data.width : 0),
                 .root_levels = stream_.zeroed(
                     memory_.root_levels, data.smooths ? data.all_levels * (1 + data.width) : 0),
                 .trusts = memory_.trusts.reserve(data.tests ? data.columns : 0),
                 .root_channels = memory_.root_channels.reserve(1)};
  stage_bag(stream_, data, bag, level_.tree, memory_);
}

Answers Grower::split_nodes(const Node* nodes, size_t count) {
  const Data& data = level_.data;
  list_places(stream_, nodes, count, level_, memory_);
  const size_t most_levels = data.categorical_count > 0 ? level_.places : 0;
  level_.cells = stream_.zeroed(memory_.cells, count);
  level_.extremes = stream_.zeroed(memory_.extremes, 2 * count * data.outputs);
  level_.totals = stream_.zeroed(memory_.totals, count * data.width);
  level_.columns = memory_.columns.reserve(count * data.width);
  level_.features = memory_.features.reserve(count * data.candidates);
  level_.extent = stream_.zeroed(memory_.extent, 1);
  level_.found = stream_.zeroed(memory_.found, count);
  level_.levels = memory_.levels.reserve(most_levels);

  round_nodes(stream_, level_, nodes[0].depth == 0);
  Extent extent{};
  for (bool draws = true; draws; draws = search(stream_, level_, extent, memory_))
    extent = draw_candidates(stream_, level_, memory_);
  judge(stream_, level_);

  if (most_levels > 0) {
    list_levels(stream_, level_, memory_.listed_levels.reserve(most_levels));
    stream_.download(&extent, level_.extent, 1);
  }
  std::vector<uint32_t> mark_starts{0};
  for (size_t i = 0; i < count; ++i)
    mark_starts.push_back(mark_starts.back() + ((nodes[i].size + 7) / 8));
  pack_marks(stream_, level_, stream_.upload(memory_.mark_starts, mark_starts.data(), count),
             memory_.marks.reserve(mark_starts.back()));
  const Answers answers{
      .found = stream_.download(found_, level_.found, count),
      .levels = stream_.download(levels_, memory_.listed_levels.data(), extent.levels),
      .marks = stream_.download(marks_, memory_.marks.data(), mark_starts.back())};

  // The GPU restages while the host applies the splits. Two rows leave nothing to search.
  std::vector<Node> parents;
  std::vector<uint32_t> lefts_before{0};
  for (size_t i = 0; i < count; ++i) {
    if (found_[i].left_rows == 0 || nodes[i].size == 2) continue;
    parents.push_back(nodes[i]);
    lefts_before.push_back(lefts_before.back() + found_[i].left_rows);
  }
  if (!parents.empty()) restage(stream_, level_, parents, lefts_before, memory_);
  return answers;
}

}  // namespace weald::gpu
