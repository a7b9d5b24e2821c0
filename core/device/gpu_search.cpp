#include "device/gpu_search.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "device/gpu_matrix.h"
#include "split/rounding.h"
#include "support/error.h"

namespace weald::gpu {
namespace {

bool is_entropy(const CriterionTraits& criterion) {
  return criterion.name == "entropy" || criterion.name == "log_loss";
}

class GpuProposer final : public Proposer {
 public:
  GpuProposer(const Recipe& recipe, const ForestApi& api, const Presorted& presorted)
      : recipe_(recipe),
        api_(api),
        grower_(create(api.create_grower, presorted, api.drop_grower)),
        rounder_(recipe.target, false) {}

  size_t most_nodes() const override { return SIZE_MAX; }

  TreeScale begin_tree(NodeRows root, double typical_weight) override {
    first_row_ = root.rows;
    pure_ = !rounder_.round(root, root_cells_);
    if (pure_) return {};
    const SplitOptions& options = recipe_.options.split;
    const Bag bag{.rows = root.rows,
                  .counts = root.counts,
                  .size = root.size,
                  .weights = root.store->weights,
                  .extra_weight = options.category_smoothing * typical_weight,
                  .units = GainUnits(options, root_cells_.classes ? 0 : 2, root_cells_)};
    check(api_.begin_tree(grower_.get(), &bag));
    return {.gain_exponent = bag.units.exponent()};
  }

  void propose(std::span<OpenNode> nodes, std::span<Proposal> proposals) override {
    for (Proposal& proposal : proposals) proposal.left_rows = 0;
    if (pure_ || nodes.empty()) return;
    nodes_.clear();
    for (const OpenNode& node : nodes) {
      nodes_.push_back({.first = static_cast<uint32_t>(node.rows.rows - first_row_),
                        .size = static_cast<uint32_t>(node.rows.size),
                        .depth = static_cast<uint32_t>(node.depth),
                        .key = node.key,
                        .parent_gain = node.parent_gain,
                        .bounds = node.bounds});
    }
    Answers answers{};
    check(api_.split_nodes(grower_.get(), nodes_.data(), nodes_.size(), &answers));
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Found& found = answers.found[i];
      const uint8_t* marks = answers.marks;
      answers.marks += (nodes[i].rows.size + 7) / 8;
      if (found.left_rows == 0) continue;
      const uint32_t* levels = answers.levels + found.first_level;
      proposals[i].left_rows = found.left_rows;
      proposals[i].split = to_split(found);
      proposals[i].levels.assign(levels, levels + found.left_levels + found.right_levels);
      proposals[i].marks.assign(marks, answers.marks);
    }
  }

  void divided(NodeRows /*node*/) override {}

 private:
  // The GPU's values are the frame's ranks, unless the frame is an outline.
  RankSplit to_split(const Found& found) const {
    RankSplit split{.feature = found.feature,
                    .left = found.left_levels,
                    .right = found.right_levels,
                    .missing = found.missing,
                    .gain = found.gain};
    if (recipe_.frame.column(found.feature).categorical) return split;
    if (std::isnan(found.upper)) {
      split.right = kNoRank;
    } else if (recipe_.frame.is_outline()) {
      split.drawn = recipe_.options.threshold(found.feature, found.lower, found.upper);
    } else {
      split.left = static_cast<uint32_t>(found.lower);
      split.right = static_cast<uint32_t>(found.upper);
    }
    return split;
  }

  const Recipe& recipe_;
  const ForestApi& api_;
  Handle<Grower> grower_;
  Rounder rounder_;  // for the root alone, which sets the units of the tree's gains
  NodeCells root_cells_;
  bool pure_ = false;
  const uint32_t* first_row_ = nullptr;
  std::vector<Node> nodes_;
};

Handle<Presorted> start_presort(const ForestApi& api, const Recipe& recipe) {
  const SplitOptions& options = recipe.options.split;
  const Target& target = recipe.target;
  std::vector<Column> facts(recipe.frame.columns());
  for (size_t i = 0; i < facts.size(); ++i) {
    const FrameColumn& column = recipe.frame.column(i);
    facts[i] = {.levels = column.categorical ? column.top_rank() + 1 : 0,
                .direction = options.directions.empty() ? int8_t{0} : options.directions[i],
                .chance = options.draw.chances.empty() ? 1 : options.draw.chances[i]};
  }
  const bool classifies = target.outputs.classifies();
  const Problem problem{.rows = target.rows,
                        .columns = facts.size(),
                        .facts = facts.data(),
                        .outputs = target.outputs.count,
                        .width = target.outputs.width(),
                        .responses = classifies ? nullptr : target.values.data(),
                        .classes = classifies ? target.columns.data() : nullptr,
                        .candidates = options.draw.most,
                        .least_rows = options.least_leaf_rows,
                        .entropy = is_entropy(options.criterion),
                        .smoothing = options.category_smoothing};
  return create(api.create_presorted, problem, api.drop_presorted);
}

void read_ranks(const FrameColumn& column, size_t rows, double* out) {
  const RankView ranks{column.ranks, column.width, column.mask};
  for (size_t row = 0; row < rows; ++row)
    out[row] = ranks[row] == column.missing ? std::numeric_limits<double>::quiet_NaN() : ranks[row];
}

}  // namespace

void check_supported(const TreeOptions& options, bool sparse) {
  const auto lacks = [](bool asked, const auto&... what) {
    if (asked) refuse("device 'cuda' does not support ", what..., "; use device 'cpu'");
  };
  const SplitOptions& split = options.split;
  constexpr std::array kSquared = {"squared_error", "friedman_mse", "gini"};
  lacks(!is_entropy(split.criterion) && std::ranges::count(kSquared, split.criterion.name) == 0,
        "the criterion '", split.criterion.name, "'");
  lacks(split.random_cuts, "the random cuts of extra trees");
  lacks(!split.draw.weights.empty(), "feature_weights without feature_probability");
  lacks(split.measures_root, "the pruning path");
  lacks(options.search == weald::Search::kBucketed, "search='bucketed'");
  lacks(sparse, "sparse X");
  find_api<ForestApi>();
}

bool ranks_alone(const Table& table, const Schema& schema, size_t bins) {
  return bins == 0 && schema.categories.empty() && schema.scales.empty() && table.rows > 0 &&
         std::ranges::none_of(
             table.columns, [](const ColumnView& one) { return one.labels || is_time(one.kind); });
}

Search::Search(const Recipe& recipe, const Table& table, Job& job)
    : recipe_(recipe), api_(find_api<ForestApi>()), presorted_(start_presort(api_, recipe)) {
  add_columns(table, job);
  check(api_.count_room(presorted_.get(), &most_trees_));
}

void Search::add_columns(const Table& table, Job& job) {
  const Frame& frame = recipe_.frame;
  const size_t rows = frame.rows();
  const size_t together = std::max<size_t>(1, kPartCells / rows);
  Buffer<double> memory;
  for (size_t first = 0; first < frame.columns(); first += together) {
    job.throw_if_cancelled();
    const size_t count = std::min(together, frame.columns() - first);
    double* values = table.on_gpu ? nullptr : memory.reserve(count * rows);
    job.parallel_for(table.on_gpu ? 0 : count, count * rows, [&](size_t i, size_t /*worker*/) {
      if (frame.is_outline()) {
        read_values(table.columns[first + i], 0, rows, values + (i * rows), 1);
      } else {
        read_ranks(frame.column(first + i), rows, values + (i * rows));
      }
    });
    const Matrix part =
        table.on_gpu ? matrix_of(table, first, count) : matrix_of(values, rows, count);
    check(api_.add_columns(presorted_.get(), first, &part));
  }
}

std::unique_ptr<Proposer> Search::create_proposer() const {
  return std::make_unique<GpuProposer>(recipe_, api_, *presorted_);
}

}  // namespace weald::gpu
