// Restaging: a stable partition of every node in every predictor, by one parallel scan.
#include "level.h"

namespace weald::gpu {

void stage_bag(Stream& stream, const Data& data, const Bag& bag, const TreeState& tree,
               Memory& memory) {
  const uint32_t* rows = stream.upload(memory.bag_rows, bag.rows, bag.size);
  const uint32_t* counts = stream.upload(memory.bag_counts, bag.counts, bag.size);
  const size_t size = bag.size;
  const size_t all_rows = data.rows;
  const uint32_t* order = data.order;
  uint32_t* by_row = tree.counts;
  uint32_t* staged = tree.staged;
  uint32_t* host_order = staged + (data.columns * size);
  stream.each(size, [=] WEALD_SHARED(size_t i) { by_row[host_order[i] = rows[i]] = counts[i]; });
  stream.scan<uint32_t>(
      data.columns * all_rows, [=] WEALD_SHARED(size_t i) { return by_row[order[i]] > 0; },
      [=] WEALD_SHARED(size_t i, uint32_t kept) {
        const size_t first = i / all_rows * size;
        if (by_row[order[i]] > 0)
          staged[first + static_cast<uint32_t>(kept - 1 - first)] = order[i];
      });
}

void list_places(Stream& stream, const Node* nodes, size_t count, Level& level, Memory& memory) {
  std::vector<uint32_t> firsts(count);
  level.count = count;
  level.places = 0;
  for (size_t i = 0; i < count; ++i) {
    firsts[i] = static_cast<uint32_t>(level.places);
    level.places += nodes[i].size;
  }
  level.nodes = stream.upload(memory.nodes, nodes, count);
  const uint32_t* starts = level.starts = stream.upload(memory.starts, firsts.data(), count);
  uint32_t* owners = memory.owners.reserve(level.places);
  level.owners = owners;
  stream.each(level.places, [=] WEALD_SHARED(size_t place) {
    owners[place] = first_not(count, [=](size_t i) { return starts[i] <= place; }) - 1;
  });
}

// Every predictor sends the same rows left, so the scan need not start afresh in each node: what it
// has counted on reaching one is known. `lefts_before` has an entry for each node and one more.
void restage(Stream& stream, Level level, const std::vector<Node>& nodes,
             const std::vector<uint32_t>& lefts_before, Memory& memory) {
  list_places(stream, nodes.data(), nodes.size(), level, memory);
  const uint32_t* before =
      stream.upload(memory.lefts_before, lefts_before.data(), lefts_before.size());
  const uint32_t all_lefts = lefts_before.back();
  stream.scan<uint32_t>((level.data.columns + 1) * level.places,
                        [=] WEALD_SHARED(size_t i) {
                          const size_t place = i % level.places;
                          const uint32_t node = level.owners[place];
                          const uint32_t* rows = level.stretch(i / level.places, level.nodes[node]);
                          return level.tree.goes_left[rows[place - level.starts[node]]];
                        },
                        [=] WEALD_SHARED(size_t i, uint32_t counted) {
                          const size_t column = i / level.places;
                          const size_t place = i % level.places;
                          const uint32_t node = level.owners[place];
                          const size_t offset = place - level.starts[node];
                          const uint32_t row = level.stretch(column, level.nodes[node])[offset];
                          const uint32_t lefts =
                              counted - (static_cast<uint32_t>(column) * all_lefts) - before[node];
                          const size_t to = level.tree.goes_left[row] != 0
                                                ? lefts - 1
                                                : before[node + 1] - before[node] + offset - lefts;
                          level.stretch(column, level.nodes[node], 1)[to] = row;
                        });
}

}  // namespace weald::gpu
