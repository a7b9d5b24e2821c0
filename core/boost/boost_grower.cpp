#include "boost/boost_grower.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace weald {

BoostGrower::BoostGrower(const BinnedRows& binned, const Objective& objective,
                         const Observations& data, const BoostOptions& options,
                         const RowCells& cells, HistogramBuilder& builder, size_t threads)
    : binned_(binned),
      options_(options),
      cells_(cells),
      units_(cells.units()),
      lanes_(units_.layout.lanes),
      leaves_need_rows_(objective.gain == GainKind::kAbsolute ||
                        objective.link == Link::kLocationScale),
      signals_(binned.any_many_levels ? binned.columns.size() : 0),
      order_(binned, data),
      histograms_(binned, lanes_, builder, threads) {
  for (size_t thread = 0; thread < threads; ++thread)
    finders_.emplace_back(binned, objective, options, units_, signals_);
}

// Constant columns are never drawn.
void BoostGrower::choose_columns(RandomKey key) {
  columns_ = binned_.varying;
  const auto wanted = static_cast<size_t>(
      std::ceil(options_.column_share * static_cast<double>(binned_.columns.size()) * (1 - 1e-12)));
  if (wanted < columns_.size()) {
    key.shuffle(columns_);
    columns_.resize(wanted);
    std::ranges::sort(columns_);
  }
}

bool BoostGrower::may_split(const BoostedNode& node) const {
  return node.depth < options_.max_depth &&
         static_cast<double>(units_.layout.weight(node.sums.data())) >= 2 * units_.least_weight;
}

void BoostGrower::record_leaf(BoostedNode node, const Crew& crew) {
  histograms_.give_back(crew.member(), node.histogram);
  const std::scoped_lock lock(growth_mutex_);
  growth_.pre_tree.link(node.slot) = NodeLink::to_leaf(growth_.leaves.size());
  growth_.leaves.push_back(std::move(node));
}

std::vector<int64_t> BoostGrower::sum_left(const BoostedNode& node, const Router& router,
                                           std::span<const uint32_t> lefts) const {
  std::vector<int64_t> sums(lanes_);
  const auto add = [&](const int64_t* cell) {
    std::transform(sums.begin(), sums.end(), cell, sums.begin(), std::plus());
  };
  if (node.histogram == nullptr) {
    for (const uint32_t row : lefts) add(cells_.cells() + (row * lanes_));
    return sums;
  }
  const BinnedColumn& column = binned_.columns[router.feature];
  for (uint32_t bin = 0; bin < column.bins; ++bin) {
    if (router.side(bin) == 0) add(node.histogram + ((column.first_cell + bin) * lanes_));
  }
  return sums;
}

std::array<BoostedNode, 2> BoostGrower::record_split(const BoostedNode& node,
                                                     const Division& division,
                                                     const RowOrder::Parting& parting) {
  const auto lefts = parting.rows.first(parting.lefts);
  std::array<BoostedNode, 2> children{
      {{.rows = lefts, .sums = sum_left(node, division.router, lefts), .depth = node.depth + 1},
       {.rows = parting.rows.subspan(parting.lefts), .sums = node.sums, .depth = node.depth + 1}}};
  subtract_cells(children[1].sums.data(), children[0].sums.data(), lanes_);
  const auto weight = [&](size_t side) {
    return static_cast<double>(units_.layout.weight(children[side].sums.data()));
  };

  const std::scoped_lock lock(growth_mutex_);
  PreTree& tree = growth_.pre_tree;
  for (const size_t side : {0, 1}) children[side].slot = (2 * tree.splits.size()) + side;
  tree.link(node.slot) = NodeLink::to_split(tree.splits.size());
  tree.splits.push_back({.rule = division.rule, .children = {}, .first_level = tree.levels.size()});
  tree.levels.insert(tree.levels.end(), division.levels.begin(), division.levels.end());
  growth_.side_weights.push_back({weight(0), weight(1)});
  return children;
}

// The level's splits share its gain, and all send what they never saw the same way.
void BoostGrower::weigh_level(size_t splits) {
  const auto level = std::span(growth_.side_weights).last(splits);
  std::array<double, 2> total{};
  for (const auto& [left, right] : level) total = {total[0] + left, total[1] + right};
  std::ranges::fill(level, total);
  for (PreSplit& split : std::span(growth_.pre_tree.splits).last(splits))
    split.rule.gain /= static_cast<double>(splits);
}

// A cut for each node, or one for all in an oblivious tree.
std::vector<Cut> BoostGrower::search(std::span<BoostedNode> nodes, CutGains* carried, Crew& crew) {
  std::vector<int64_t*> histograms;
  std::vector<NodeHistograms::Wanted> wanted;
  for (BoostedNode& node : nodes) {
    if (node.histogram == nullptr) {
      node.histogram = histograms_.take(crew.member());
      wanted.push_back({.rows = node.rows, .summed = node.histogram});
    }
    histograms.push_back(node.histogram);
  }
  histograms_.fill(wanted, crew);

  const size_t groups = options_.oblivious ? 1 : nodes.size();
  const size_t bins = histograms_.bins();
  const size_t steps = nodes.size() * (bins + (32 * columns_.size())) * units_.layout.scores;
  // A few columns of many levels may hold most of the work, so then the slices are finer.
  const bool is_uneven = crew.size() > 1 && bins > 512 * columns_.size();
  const size_t slices = is_uneven ? std::min(columns_.size(), 8 * crew.size())
                                  : (crew.parts(steps) + groups - 1) / groups;
  std::vector<Cut> found(groups * slices);
  crew.run(found.size(), steps, [&](size_t task, size_t member) {
    const BoostedNode& node = nodes[task / slices];
    const NodeGroup group =
        options_.oblivious
            ? NodeGroup{histograms, whole_.histogram, whole_.moments, SIZE_MAX, carried}
            : NodeGroup{{&node.histogram, 1}, node.histogram, node.moments, node.rows.size()};
    const Portion own(columns_.size(), task % slices, slices);
    found[task] = finders_[member].best(group, std::span(columns_).subspan(own.first, own.size()));
  });
  for (size_t group = 0; group < groups; ++group)
    found[group] =
        *std::ranges::max_element(std::span(found).subspan(group * slices, slices), {}, &Cut::gain);
  found.resize(groups);
  return found;
}

// A level that has no room for its histograms goes in batches.
Cut BoostGrower::search_level(std::span<BoostedNode> nodes, Crew& crew) {
  if (nodes[0].histogram != nullptr) return search(nodes, nullptr, crew)[0];
  CutGains carried(binned_.columns.size(), binned_.columns.slots());
  Cut cut;
  while (!nodes.empty()) {
    const auto batch = nodes.first(std::min(nodes.size(), histograms_.batch_size()));
    cut = search(batch, &carried, crew)[0];
    for (BoostedNode& node : batch) histograms_.give_back(crew.member(), node.histogram);
    nodes = nodes.subspan(batch.size());
  }
  return cut;
}

BoostGrower::Nodes BoostGrower::split(std::span<BoostedNode> nodes, Crew& crew) {
  const bool oblivious = options_.oblivious;
  const std::vector<Cut> cuts =
      oblivious ? std::vector{search_level(nodes, crew)} : search(nodes, nullptr, crew);
  std::vector<Division> divisions;
  divisions.reserve(cuts.size());
  std::vector<RowOrder::Parting> partings;
  Nodes parents;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Cut& cut = cuts[oblivious ? 0 : i];
    if (cut.feature == Cut::kNone) {
      record_leaf(std::move(nodes[i]), crew);
      continue;
    }
    const BoostedNode& node = parents.emplace_back(std::move(nodes[i]));
    const BoostedNode& whole = oblivious ? whole_ : node;
    if (!oblivious || i == 0)
      divisions.push_back(finders_[crew.member()].spell_out(whole.histogram, whole.moments, cut));
    const bool needs_rows =
        node.depth + 1 < options_.max_depth || node.histogram == nullptr || leaves_need_rows_;
    partings.push_back({.rows = node.rows.first(needs_rows ? node.rows.size() : 0),
                        .router = &divisions.back().router});
  }
  order_.divide(partings, crew);
  Nodes children;
  children.reserve(2 * parents.size());
  for (size_t i = 0; i < parents.size(); ++i) {
    std::ranges::move(record_split(parents[i], divisions[oblivious ? 0 : i], partings[i]),
                      std::back_inserter(children));
  }
  if (oblivious) weigh_level(parents.size());
  return open_children(parents, std::move(children), crew);
}

// Records those that cannot split, and returns the others. The larger of two takes over what its
// parent had, less the smaller's part.
BoostGrower::Nodes BoostGrower::open_children(std::span<BoostedNode> parents, Nodes children,
                                              Crew& crew) {
  const auto splits_alone = [&](const BoostedNode& node) { return may_split(node); };
  const bool level_ends = options_.oblivious && !std::ranges::all_of(children, splits_alone);
  const auto is_open = [&](const BoostedNode& node) { return !level_ends && may_split(node); };
  const bool has_room = histograms_.has_room(crew.member(), parents.size());
  std::vector<NodeHistograms::Wanted> wanted;
  for (size_t i = 0; i < parents.size(); ++i) {
    BoostedNode& parent = parents[i];
    BoostedNode* smaller = &children[2 * i];
    BoostedNode* larger = smaller + 1;
    if (smaller->rows.size() > larger->rows.size()) std::swap(smaller, larger);
    const bool goes_on = is_open(*smaller) || is_open(*larger);
    if (goes_on && !parent.moments.empty()) {
      smaller->moments = cells_.moments(smaller->rows, crew);
      larger->moments = std::move(parent.moments);
      for (size_t score = 0; score < larger->moments.size(); ++score)
        larger->moments[score].add(smaller->moments[score], -1);
    }
    if (goes_on && has_room && parent.histogram != nullptr) {
      smaller->histogram = histograms_.take(crew.member());
      larger->histogram = parent.histogram;
      wanted.push_back(
          {.rows = smaller->rows, .summed = smaller->histogram, .parent = parent.histogram});
    } else {
      histograms_.give_back(crew.member(), parent.histogram);
    }
  }
  histograms_.fill(wanted, crew);

  Nodes open;
  for (BoostedNode& child : children) {
    if (is_open(child)) {
      open.push_back(std::move(child));
    } else {
      record_leaf(std::move(child), crew);
    }
  }
  return open;
}

// The smaller child goes first, so that the nodes left waiting at least halve in size.
void BoostGrower::grow_subtree(BoostedNode top, Crew& alone) {
  for (Nodes open{std::move(top)}; !open.empty();) {
    Nodes children = split({&open.back(), 1}, alone);
    open.pop_back();
    if (children.size() == 2 && children[0].rows.size() < children[1].rows.size())
      std::swap(children[0], children[1]);
    std::ranges::move(children, std::back_inserter(open));
  }
}

void BoostGrower::grow_binary(BoostedNode root, Crew& crew) {
  const size_t most_together = histograms_.batch_size();
  const size_t most_alone = !histograms_.serves_apart(crew.size())
                                ? 0
                                : root.rows.size() / (crew.size() == 1 ? 1 : 4 * crew.size());
  Nodes large;
  Nodes small;
  for (Nodes fresh{std::move(root)};;) {
    for (BoostedNode& node : fresh)
      (node.rows.size() > most_alone ? large : small).push_back(std::move(node));
    if (large.empty() || small.size() >= std::max(most_together, 8 * crew.size())) {
      std::ranges::sort(small, std::greater(),
                        [](const BoostedNode& node) { return node.rows.size(); });
      size_t steps = 0;
      for (const BoostedNode& node : small)
        steps += histograms_.bins() + (node.rows.size() * columns_.size());
      crew.run(small.size(), steps, [&](size_t i, size_t member) {
        Crew alone(crew, member);
        grow_subtree(std::move(small[i]), alone);
      });
      small.clear();
    }
    if (large.empty()) return;
    const size_t count = std::min(large.size(), most_together);
    fresh = split(std::span(large).last(count), crew);
    large.resize(large.size() - count);
  }
}

const BoostedGrowth& BoostGrower::grow(RandomKey key, Crew& crew) {
  growth_ = {};
  choose_columns(key.derive(Purpose::kFeatureOrder));
  histograms_.start_tree(columns_);
  BoostedNode root{.rows = order_.sample(options_.row_share, key.derive(Purpose::kBag), crew),
                   .sums = {},
                   .histogram = histograms_.take(0)};
  histograms_.fill({{{.rows = root.rows, .summed = root.histogram}}}, crew);
  root.sums.assign(root.histogram, root.histogram + lanes_);
  if (binned_.any_many_levels) {
    root.moments = cells_.moments(root.rows, crew);
    crew.run(columns_.size(), histograms_.bins() * lanes_, [&](size_t i, size_t member) {
      finders_[member].ranker().weigh_evidence(columns_[i], root.histogram, root.moments);
    });
  }
  if (!may_split(root)) {
    record_leaf(std::move(root), crew);
  } else if (options_.oblivious) {
    whole_.histogram = histograms_.take(0);
    whole_.moments = std::exchange(root.moments, {});
    std::copy_n(root.histogram, binned_.cells * lanes_, whole_.histogram);
    for (Nodes level{std::move(root)}; !level.empty();) level = split(level, crew);
  } else {
    grow_binary(std::move(root), crew);
  }
  return growth_;
}

}  // namespace weald
