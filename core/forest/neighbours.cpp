#include "forest/neighbours.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/error.h"

namespace weald {
namespace {

void append_leaf(const LeafMembers& members, size_t start, size_t end, size_t offset,
                 std::vector<Neighbour>& list) {
  if (end == start + 1) return list.push_back({offset + members.rows[start], 1});
  double weight = 0;
  for (size_t i = start; i < end; ++i) weight += members.weight(i);
  for (size_t i = start; i < end; ++i)
    list.push_back({offset + members.rows[i], members.weight(i) / weight});
}

// Adds each repeat of a row to its first entry. The sums keep the order of the trees, so it makes
// no difference when a list is merged. `places` has an entry, of any value, for each training row.
void merge_repeats(std::vector<Neighbour>& list, std::vector<uint32_t>& places) {
  size_t kept = 0;
  for (const Neighbour neighbour : list) {
    uint32_t& place = places[neighbour.row];
    if (place < kept && list[place].row == neighbour.row) {
      list[place].weight += neighbour.weight;
    } else {
      place = static_cast<uint32_t>(kept);
      list[kept++] = neighbour;
    }
  }
  list.resize(kept);
}

void average(std::vector<Neighbour>& list, size_t trees, std::vector<uint32_t>& places) {
  merge_repeats(list, places);
  for (Neighbour& neighbour : list) neighbour.weight /= static_cast<double>(trees);
}

// One thread's lists. Rows are taken a few at a time and tree by tree, so that cache misses
// overlap.
class Gatherer {
 public:
  Gatherer(const Model& model, size_t too_many) : model_(model), too_many_(too_many), offsets_{0} {
    for (const auto& set : model.training_sets) offsets_.push_back(offsets_.back() + set->rows);
    places_.resize(offsets_.back());
  }

  void visit(const LeafBlock& block, const Job& job,
             const std::function<void(size_t, const Neighbourhood&)>& use) {
    for (size_t first = 0; first < block.rows; first += kRows) {
      job.throw_if_cancelled();
      const size_t rows = std::min(kRows, block.rows - first);
      gather(block, first, rows);
      for (size_t row = 0; row < rows; ++row) {
        average(lists_[row], trees_[row], places_);
        use(block.first + first + row,
            {.listed = lists_[row], .unlisted = unlisted_[row], .trees = trees_[row]});
      }
    }
  }

 private:
  static constexpr size_t kRows = 32;

  void gather(const LeafBlock& block, size_t first, size_t rows) {
    trees_.fill(0);
    for (std::vector<Neighbour>& list : lists_) list.clear();
    for (auto& leaves : unlisted_) leaves.clear();
    for (size_t tree = 0; tree < model_.members.size(); ++tree) {
      const Tree& own = *model_.members[tree].tree;
      const LeafMembers& members = own.members;
      const size_t offset = offsets_[model_.members[tree].training_set];
      std::array<uint32_t, kRows> starts{};
      std::array<uint32_t, kRows> ends{};
      for (size_t row = 0; row < rows; ++row) {
        if (block.node(tree, first + row) == kSkipped) continue;
        ++trees_[row];
        const NodeRef node = own.at(block.node(tree, first + row));
        if (!node.is_leaf) {
          add_leaves(members, own.leaves_below(node), offset, lists_[row]);
          continue;
        }
        if (members.starts[node.index + 1] - members.starts[node.index] >= too_many_) {
          unlisted_[row].push_back({.member = static_cast<uint32_t>(tree), .index = node.index});
          continue;
        }
        starts[row] = members.starts[node.index];
        ends[row] = members.starts[node.index + 1];
        __builtin_prefetch(&members.rows[starts[row]]);
      }
      for (size_t row = 0; row < rows; ++row) {
        append_leaf(members, starts[row], ends[row], offset, lists_[row]);
        // Large leaves would otherwise make lists far longer than the training data.
        if (lists_[row].size() > 2 * places_.size()) merge_repeats(lists_[row], places_);
      }
    }
  }

  // For a row that stopped at a split.
  static void add_leaves(const LeafMembers& members, const std::vector<uint32_t>& leaves,
                         size_t offset, std::vector<Neighbour>& list) {
    const size_t first = list.size();
    double weight = 0;
    for (const uint32_t leaf : leaves) {
      for (size_t i = members.starts[leaf]; i < members.starts[leaf + 1]; ++i) {
        weight += list.emplace_back(Neighbour{offset + members.rows[i], members.weight(i)}).weight;
      }
    }
    for (Neighbour& neighbour : std::span(list).subspan(first)) neighbour.weight /= weight;
  }

  const Model& model_;
  size_t too_many_;
  std::vector<size_t> offsets_;  // of each training set, and their end
  std::array<std::vector<Neighbour>, kRows> lists_;
  std::array<std::vector<Neighbourhood::Leaf>, kRows> unlisted_;
  std::array<size_t, kRows> trees_{};
  std::vector<uint32_t> places_;
};

}  // namespace

bool keeps_leaves(const Model& model) {
  return std::ranges::none_of(
      model.members, [](const Member& member) { return member.tree->members.starts.empty(); });
}

void require_leaves(const Model& model, const std::string& what) {
  model.require_forest(what.c_str());
  if (!keeps_leaves(model))
    refuse(
        what,
        " need to know which training rows are in each leaf. Fit every tree with keep_leaves=True; "
        "otherwise a model that is saved, or sent to another process, leaves that out");
}

size_t count_training_rows(const Model& model) {
  size_t rows = 0;
  for (const auto& set : model.training_sets) rows += set->rows;
  return rows;
}

std::vector<double> training_responses(const Model& model, size_t output) {
  std::vector<double> responses;
  for (const auto& set : model.training_sets) {
    const size_t first = responses.size();
    responses.resize(first + set->rows);
    if (!set->responses.empty())
      std::copy_n(&set->responses[output * set->rows], set->rows, &responses[first]);
  }
  return responses;
}

void for_each_neighbourhood(const Model& model, const RowSource& source, const RowMasks& skipped,
                            size_t too_many, Job& job,
                            const std::function<void(size_t, const Neighbourhood&)>& use) {
  std::vector<Gatherer> gatherers(job.workers(count_leaf_blocks(model, source)),
                                  Gatherer(model, too_many));
  for_each_leaf_block(model, source, skipped, job, [&](const LeafBlock& block) {
    gatherers[block.worker].visit(block, job, use);
  });
}

void Neighbourhoods::add(size_t row, const LeafMembers& members, size_t leaf) {
  std::vector<Neighbour>& list = lists_[row];
  const size_t start = members.starts[leaf];
  const size_t size = members.starts[leaf + 1] - start;
  if (list.size() + size > list.capacity()) {
    merge_repeats(list, places_);
    const size_t needed = list.size() + size;
    if (needed + (needed / 4) > list.capacity()) list.reserve(needed + (needed / 2) + 32);
  }
  append_leaf(members, start, start + size, 0, list);
  ++trees_[row];
}

std::vector<std::vector<Neighbour>> Neighbourhoods::finish(const Job& job) {
  for (size_t row = 0; row < lists_.size(); ++row) {
    job.throw_if_cancelled();
    average(lists_[row], trees_[row], places_);
  }
  return std::move(lists_);
}

void weights_from_nodes(const Model& model, std::span<const int32_t> nodes, size_t rows, Job& job,
                        double* out) {
  require_leaves(model, "forest weights");
  if (nodes.size() != rows * model.members.size())
    refuse("the indices are not for this forest of ", model.members.size(), " trees");
  std::vector<uint32_t> checked(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    checked[i] = nodes[i] < 0 ? kSkipped : nodes[i];
    if (nodes[i] >= 0 && checked[i] >= model.members[i / rows].tree->nodes())
      refuse("the indices name a node that this forest lacks");
  }
  Gatherer(model, SIZE_MAX)
      .visit({.number = 0, .first = 0, .rows = rows, .worker = 0, .nodes = checked.data()}, job,
             [&](size_t row, const Neighbourhood& own) {
               for (const Neighbour& neighbour : own.listed)
                 out[(neighbour.row * rows) + row] += neighbour.weight;
             });
}

ForestWeights compress_weights(std::vector<std::vector<Neighbour>> by_row, size_t training_rows) {
  ForestWeights result{
      .row_starts = {0}, .columns = {}, .weights = {}, .training_rows = training_rows};
  for (const auto& neighbours : by_row)
    result.row_starts.push_back(result.row_starts.back() + std::ssize(neighbours));
  result.columns.reserve(result.row_starts.back());
  result.weights.reserve(result.row_starts.back());
  for (std::vector<Neighbour>& neighbours : by_row) {
    for (const Neighbour& neighbour : std::exchange(neighbours, {})) {
      result.columns.push_back(static_cast<int64_t>(neighbour.row));
      result.weights.push_back(neighbour.weight);
    }
  }
  return result;
}

ForestWeights forest_weights(const Model& model, const Table& table, Job& job) {
  require_leaves(model, "forest weights");
  std::vector<std::vector<Neighbour>> by_row(table.rows);
  for_each_neighbourhood(model, RowSource(model.schema, table), {}, SIZE_MAX, job,
                         [&](size_t row, const Neighbourhood& own) {
                           std::ranges::sort(own.listed, {}, &Neighbour::row);
                           by_row[row].assign(own.listed.begin(), own.listed.end());
                         });
  return compress_weights(std::move(by_row), count_training_rows(model));
}

}  // namespace weald
