#include "forest/neighbours.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/error.h"

namespace weald {
namespace {

// One thread's lists. Rows are taken a few at a time and tree by tree, so that cache misses
// overlap.
class Gatherer {
 public:
  static constexpr size_t kRows = 32;

  Gatherer(const Model& model, const std::vector<size_t>& offsets)
      : model_(model), offsets_(offsets) {}

  void gather(const LeafBlock& block, size_t first, size_t rows) {
    trees_.fill(0);
    for (std::vector<Neighbour>& list : lists_) list.clear();
    for (size_t tree = 0; tree < model_.members.size(); ++tree) {
      const LeafMembers& members = model_.members[tree].tree->members;
      const size_t offset = offsets_[model_.members[tree].training_set];
      std::array<uint32_t, kRows> starts{};
      std::array<uint32_t, kRows> ends{};
      for (size_t row = 0; row < rows; ++row) {
        const uint32_t leaf = block.leaf(tree, first + row);
        if (leaf == kNoLeaf) continue;
        starts[row] = members.starts[leaf];
        ends[row] = members.starts[leaf + 1];
        __builtin_prefetch(&members.rows[starts[row]]);
      }
      for (size_t row = 0; row < rows; ++row) {
        trees_[row] += static_cast<size_t>(starts[row] < ends[row]);
        add_leaf(members, starts[row], ends[row], offset, lists_[row]);
      }
    }
  }

  std::span<Neighbour> finish(size_t row) {
    for (Neighbour& neighbour : lists_[row]) neighbour.weight /= static_cast<double>(trees_[row]);
    return lists_[row];
  }

 private:
  void add_leaf(const LeafMembers& members, size_t start, size_t end, size_t offset,
                std::vector<Neighbour>& list) {
    if (end == start + 1) return list.push_back({offset + members.rows[start], 1});
    double weight = 0;
    for (size_t i = start; i < end; ++i) weight += members.weight(i);
    for (size_t i = start; i < end; ++i)
      list.push_back({offset + members.rows[i], members.weight(i) / weight});
    if (list.size() > 2 * offsets_.back()) merge_repeats(list);
  }

  // Large leaves would otherwise make lists far longer than the training data.
  void merge_repeats(std::vector<Neighbour>& list) {
    sums_.assign(offsets_.back(), 0);
    for (const Neighbour& neighbour : list) sums_[neighbour.row] += neighbour.weight;
    list.clear();
    for (size_t row = 0; row < sums_.size(); ++row) {
      if (sums_[row] > 0) list.push_back({row, sums_[row]});
    }
  }

  const Model& model_;
  const std::vector<size_t>& offsets_;  // of each training set, and their end
  std::array<std::vector<Neighbour>, kRows> lists_;
  std::array<size_t, kRows> trees_{};
  std::vector<double> sums_;
};

}  // namespace

bool keeps_leaves(const Model& model) {
  return std::ranges::none_of(
      model.members, [](const Member& member) { return member.tree->members.starts.empty(); });
}

void require_leaves(const Model& model, const std::string& what) {
  if (!keeps_leaves(model))
    refuse(
        what,
        " need to know which training rows are in each leaf; fit every tree with keep_leaves on");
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
                            Job& job,
                            const std::function<void(size_t, std::span<Neighbour>)>& use) {
  std::vector<size_t> offsets{0};
  for (const auto& set : model.training_sets) offsets.push_back(offsets.back() + set->rows);
  std::vector<Gatherer> gatherers(job.workers(count_leaf_blocks(model, source)), {model, offsets});
  for_each_leaf_block(model, source, skipped, job, [&](const LeafBlock& block) {
    for (size_t first = 0; first < block.rows; first += Gatherer::kRows) {
      job.throw_if_cancelled();
      const size_t rows = std::min(Gatherer::kRows, block.rows - first);
      gatherers[block.worker].gather(block, first, rows);
      for (size_t row = 0; row < rows; ++row)
        use(block.first + first + row, gatherers[block.worker].finish(row));
    }
  });
}

ForestWeights forest_weights(const Model& model, const Table& table, Job& job) {
  require_leaves(model, "forest weights");
  std::vector<std::vector<Neighbour>> by_row(table.rows);
  for_each_neighbourhood(model, RowSource(model.schema, table), {}, job,
                         [&](size_t row, std::span<Neighbour> neighbours) {
                           std::ranges::stable_sort(neighbours, {}, &Neighbour::row);
                           size_t last = 0;
                           for (const Neighbour& neighbour : neighbours.subspan(1)) {
                             if (neighbour.row == neighbours[last].row) {
                               neighbours[last].weight += neighbour.weight;
                             } else {
                               neighbours[++last] = neighbour;
                             }
                           }
                           by_row[row].assign(neighbours.data(), neighbours.data() + last + 1);
                         });
  ForestWeights result{
      .row_starts = {0}, .columns = {}, .weights = {}, .training_rows = count_training_rows(model)};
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

}  // namespace weald
