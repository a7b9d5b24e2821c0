// Draws each node's candidates: the first predictors of its random order that vary in it. All nodes
// look at a window of their orders at once, and a scan numbers the predictors that qualify.
#include "level.h"
#include "sampling/feature_order.h"

namespace weald::gpu {
namespace {

WEALD_SHARED uint32_t feature_at(const Level& level, size_t node, size_t position) {
  return FeatureOrder(level.nodes[node].key, level.data.positions)
      .at(static_cast<uint32_t>(position));
}

// A node's rows are in order, so the first and the last tell whether a predictor varies.
WEALD_SHARED bool qualifies(const Level& level, size_t index, size_t position) {
  const Data& data = level.data;
  const Cells& cells = level.cells[index];
  if (cells.candidates == cells.wanted || position < cells.next_position) return false;
  const Node& node = level.nodes[index];
  const uint32_t feature = feature_at(level, index, position);
  if (feature >= data.columns || !wins_chance(node.key, feature, data.facts[feature].chance))
    return false;
  const uint32_t* rows = level.stretch(feature, node);
  return data.key(feature, rows[0]) != data.key(feature, rows[node.size - 1]);
}

void draw_window(Stream& stream, Level level, size_t first, size_t width, uint64_t* before) {
  stream.zero(before, sizeof *before);
  stream.zero(&level.extent->draws_more, sizeof(uint32_t));
  stream.scan<uint64_t>(
      level.count * width,
      [=] WEALD_SHARED(size_t i) { return qualifies(level, i / width, first + (i % width)); },
      [=] WEALD_SHARED(size_t i, uint64_t sum) { before[i + 1] = sum; });
  stream.each(level.count * width, [=] WEALD_SHARED(size_t i) {
    const size_t node = i / width;
    Cells& cells = level.cells[node];
    const size_t slot = cells.candidates + before[i] - before[node * width];
    if (before[i + 1] == before[i] || slot >= cells.wanted) return;
    const size_t position = first + (i % width);
    level.features[(node * level.data.candidates) + slot] = feature_at(level, node, position);
    if (slot + 1 == cells.wanted) cells.next_position = static_cast<uint32_t>(position + 1);
  });
  stream.each(level.count, [=] WEALD_SHARED(size_t node) {
    Cells& cells = level.cells[node];
    cells.candidates = smaller<size_t>(
        cells.wanted, cells.candidates + before[(node + 1) * width] - before[node * width]);
    raise_to(level.extent->candidates, cells.candidates);
    if (cells.candidates < cells.wanted) raise_to(level.extent->draws_more, 1U);
  });
}

}  // namespace

Extent draw_candidates(Stream& stream, Level level, Memory& memory) {
  const size_t widest = std::max<size_t>(2, kBatchEntries / level.count);
  Extent extent{};
  extent.draws_more = 1;
  size_t width = 16 + level.data.candidates;
  for (size_t first = 0; extent.draws_more != 0 && first < level.data.positions; first += width) {
    width = std::min({4 * width, widest, level.data.positions - first});
    draw_window(stream, level, first, width, memory.before.reserve((level.count * width) + 1));
    stream.download(&extent, level.extent, 1);
  }
  return extent;
}

}  // namespace weald::gpu
