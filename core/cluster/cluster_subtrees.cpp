#include "cluster/cluster_subtrees.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cluster/cluster_splits.h"
#include "grow/depth_first.h"

namespace weald::cluster {
namespace {

using Nodes = std::vector<PendingNode>;

// By worker. The largest node goes first, each to the worker with the fewest rows so far.
std::vector<Nodes> deal(Nodes nodes, size_t workers) {
  std::ranges::sort(nodes, std::greater(), [](const PendingNode& each) {
    return std::pair(each.node.rows.size, each.slot);
  });
  std::vector<Nodes> dealt(workers);
  std::vector<size_t> loads(workers);
  for (const PendingNode& each : nodes) {
    const size_t worker = std::ranges::min_element(loads) - loads.begin();
    loads[worker] += each.node.rows.size;
    dealt[worker].push_back(each);
  }
  return dealt;
}

std::vector<uint32_t> rows_of(const Nodes& nodes) {
  std::vector<uint32_t> rows;
  for (const auto& [node, slot] : nodes)
    rows.insert(rows.end(), node.rows.rows, node.rows.rows + node.rows.size);
  return rows;
}

// Calls use(Rank{}) with the type of a column's ranks.
template <class Use>
void with_rank_type(const FrameColumn& column, const Use& use) {
  if (column.width == 1) return use(uint8_t{});
  if (column.width == 2) return use(uint16_t{});
  use(uint32_t{});
}

// The ranks of those of the rows that this worker holds, column by column.
Outbox write_ranks(const RowPart& part, std::vector<uint32_t> rows, size_t worker) {
  std::erase_if(rows, [&](uint32_t row) { return part.holder(row) != worker; });
  for (uint32_t& row : rows) row = part.own_number(row);
  size_t row_bytes = 0;
  for (size_t feature = 0; feature < part.frame().columns(); ++feature)
    row_bytes += part.frame().column(feature).width;
  Outbox out;
  out.bytes.resize(rows.size() * row_bytes);
  char* next = out.bytes.data();
  for (size_t feature = 0; feature < part.frame().columns(); ++feature) {
    const FrameColumn& column = part.frame().column(feature);
    with_rank_type(column, [&]<class Rank>(Rank) {
      const uint8_t* ranks = column.ranks;
      char* own = std::exchange(next, next + (rows.size() * sizeof(Rank)));
      for (const size_t row : rows) {
        std::memcpy(own, ranks + (row * sizeof(Rank)), sizeof(Rank));
        own += sizeof(Rank);
      }
    });
  }
  return out;
}

Frame read_ranks(Mail& mail, const RowPart& part, const std::vector<uint32_t>& rows, Job& job) {
  std::vector<std::vector<uint32_t>> places(mail.inboxes.size());  // by holder
  for (uint32_t i = 0; i < rows.size(); ++i) places[part.holder(rows[i])].push_back(i);
  const auto read = [&](size_t feature, uint32_t* ranks) {
    const FrameColumn& column = part.frame().column(feature);
    for (size_t worker = 0; worker < places.size(); ++worker) {
      const char* next = mail[worker].take(places[worker].size() * column.width).data();
      with_rank_type(column, [&]<class Rank>(Rank rank) {
        for (const uint32_t place : places[worker]) {
          std::memcpy(&rank, std::exchange(next, next + sizeof rank), sizeof rank);
          ranks[place] = rank;
        }
      });
    }
    uint32_t strays = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      strays |= static_cast<uint32_t>(ranks[i] >= column.distinct) &
                static_cast<uint32_t>(ranks[i] != column.missing || ranks[i] == kNoRank);
    }
    expect(strays == 0, "a rank is out of range");
  };
  return {rows.size(), part.frame().schema(), part.columns(), read, job};
}

template <class T>
const T* pick(const T* all, const std::vector<uint32_t>& rows, std::vector<T>& picked) {
  if (all == nullptr) return nullptr;
  for (const uint32_t row : rows) picked.push_back(all[row]);
  return picked.data();
}

// Depth first, left before right. A leaf lists its rows' positions in the top node.
void write_subtree(Outbox& out, const Frame& frame, const Growth& growth, const RowStore& store,
                   uint32_t first_row) {
  std::vector<uint32_t> positions;
  for (std::vector<NodeLink> open{growth.pre_tree.root}; !open.empty();) {
    const NodeLink link = open.back();
    open.pop_back();
    out.whole(link.is_leaf() ? 0 : 1);
    if (link.is_leaf()) {
      positions.clear();
      for (const uint32_t row : growth.frontier.leaf(link.index(), store).rows)
        positions.push_back(row - first_row);
      out.rising(positions);
      continue;
    }
    const PreSplit& split = growth.pre_tree.splits[link.index()];
    write_split(out, frame, Cut::kRanks, split.rule,
                growth.pre_tree.levels.data() + split.first_level);
    open.insert(open.end(), {split.children[1], split.children[0]});
  }
}

void read_subtree(Inbox& in, const Frame& frame, const PendingNode& top, Growth& growth) {
  const NodeRows node = top.node.rows;
  std::vector<uint8_t> seen(node.size);
  std::vector<uint32_t> rows;
  std::vector<uint32_t> counts;
  for (std::vector<ParentSlot> open{top.slot}; !open.empty();) {
    const ParentSlot slot = open.back();
    open.pop_back();
    if (in.whole(1) == 1) {
      const size_t first_level = growth.pre_tree.levels.size();
      const RankSplit split = read_split(in, frame, Cut::kRanks, growth.pre_tree.levels);
      const ParentSlot left = growth.add_split(slot, split, first_level, {});
      open.insert(open.end(), {left + 1, left});
      continue;
    }
    rows.clear();
    counts.clear();
    in.rising(node.size, rows);
    expect(!rows.empty(), "a leaf has no rows");
    for (uint32_t& row : rows) {
      expect(std::exchange(seen[row], 1) == 0, "a row is in two leaves");
      counts.push_back(node.counts[row]);
      row = node.rows[row];
    }
    growth.add_leaf(slot, {rows, counts.data(), *node.store}, {});
  }
  expect(std::ranges::count(seen, 0) == 0, "a row is in no leaf");
}

// The nodes' rows are numbered afresh, in a frame and a store of their own.
Outbox grow_own(const Recipe& recipe, const RowPart& part, const RootSums& root_sums,
                const GrowingTree& tree, Nodes nodes, Mail mail, Job& job) {
  if (nodes.empty()) return {};
  std::vector<uint32_t> rows = rows_of(nodes);
  const Frame frame = read_ranks(mail, part, rows, job);
  mail.finish();
  mail = {};
  const RowStore& whole = tree.rows.store();
  std::vector<double> responses;
  std::vector<uint32_t> classes;
  std::vector<double> weights;
  const RowStore store{.by_row = nullptr,
                       .responses = pick(whole.responses, rows, responses),
                       .classes = pick(whole.classes, rows, classes),
                       .stride = rows.size(),
                       .weights = pick(whole.weights, rows, weights),
                       .originals = nullptr};
  std::iota(rows.begin(), rows.end(), 0);
  uint32_t* next = rows.data();
  for (auto& [node, slot] : nodes) {
    node.rows.rows = std::exchange(next, next + node.rows.size);
    node.rows.store = &store;
  }

  // Growing has put the root's rows out of the order of their classes.
  std::vector<uint32_t> counts(recipe.target.rows);
  for (size_t i = 0; i < tree.root.rows.size; ++i)
    counts[tree.root.rows.rows[i]] = tree.root.rows.counts[i];
  RootRows root_rows(recipe.target);
  const NodeRows root = root_rows.list(counts, whole.weights);

  const SplitInputs inputs{frame, recipe.target, recipe.options.split, &root_sums};
  std::vector<std::unique_ptr<DepthFirstGrower>> growers(job.workers(nodes.size()));
  std::vector<Outbox> subtrees(nodes.size());
  job.parallel_for(nodes.size(), [&](size_t i, size_t worker) {
    if (!growers[worker]) {
      growers[worker] = std::make_unique<DepthFirstGrower>(inputs, recipe.options, job);
      growers[worker]->begin_tree(root, recipe.sampling.loss.typical);
    }
    Growth growth;
    growth.clear(nodes[i].node.rows.size, false);
    growers[worker]->grow(nodes[i].node, growth);
    write_subtree(subtrees[i], frame, growth, store, nodes[i].node.rows.rows[0]);
  });
  Outbox out;
  for (const Outbox& subtree : subtrees) out.bytes += subtree.bytes;
  return out;
}

}  // namespace

void grow_handed_nodes(const Recipe& recipe, const RowPart& part, const RootSums& root_sums,
                       GrowingTree& tree, Network& network, Job& job) {
  if (tree.handed.empty()) return;
  const std::vector<Nodes> dealt = deal(tree.handed, network.size());
  std::vector<Outbox> ranks;
  ranks.reserve(network.size());
  for (const Nodes& nodes : dealt)
    ranks.push_back(write_ranks(part, rows_of(nodes), network.rank()));
  std::vector<Outbox> subtrees(network.size());
  subtrees[network.keeper(tree.index)] =
      grow_own(recipe, part, root_sums, tree, dealt[network.rank()],
               network.exchange(std::move(ranks)), job);
  Mail mail = network.exchange(std::move(subtrees));
  for (size_t worker = 0; network.keeps(tree.index) && worker < network.size(); ++worker) {
    for (const PendingNode& top : dealt[worker])
      read_subtree(mail[worker], part.frame(), top, tree.growth);
  }
  mail.finish();
}

}  // namespace weald::cluster
