#include "model/packed_tree.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "model/walk.h"

namespace weald {
namespace {

constexpr size_t kTogether = 8;    // walks that advance in turn, so that their loads overlap
constexpr size_t kLaterSteps = 4;  // between looks at which walks have ended

size_t words_for(const Levels& levels) {
  return (levels.labels().size() + kFirstLevelKey + 31) / 32;
}

}  // namespace

int PackedTree::child_bits(const Schema& schema) {
  return 30 - static_cast<int>(std::bit_width(schema.columns - 1));
}

size_t PackedTree::words(const Schema& schema, std::span<const Member> members) {
  size_t largest = 0;
  size_t nodes = 0;
  for (const Member& member : members) {
    largest = std::max(largest, member.tree->nodes());
    nodes += member.tree->nodes();
  }
  size_t widest = 0;
  for (const auto& [column, levels] : schema.categories)
    widest = std::max(widest, words_for(levels));
  if (largest >> child_bits(schema) != 0 || largest * widest > INT32_MAX) return 0;
  return nodes * (8 + widest) / 4 / members.size();
}

uint32_t PackedTree::add_set(const Split& split) {
  const size_t first = sets_.size();
  const size_t size = set_words_[split.feature()];
  sets_.resize(first + size, ~0U);
  uint32_t* set = &sets_[first];
  const LevelSet left = tree_->left_levels(split);
  if (!split.has(Split::kMissingGoesRight)) set[0] ^= 1U << kMissingLevelKey;
  for (size_t i = 0; i < left.words.size(); ++i) {
    const size_t key = left.is_list ? size_t{left.words[i]} + kFirstLevelKey : 32 * i;
    const uint64_t bits =
        left.is_list ? 1U << (key % 32) : uint64_t{left.words[i]} << kFirstLevelKey;
    if (key / 32 < size) set[key / 32] &= ~static_cast<uint32_t>(bits);
    if ((key / 32) + 1 < size) set[(key / 32) + 1] &= ~static_cast<uint32_t>(bits >> 32);
  }
  return static_cast<uint32_t>(first);
}

size_t PackedTree::pack(const Schema& schema, const Tree& tree, const KeyBlock& block) {
  tree_ = &tree;
  child_bits_ = child_bits(schema);
  const int column_shift = 32 + child_bits_;
  sets_.assign(1, 0);
  set_words_.resize(schema.categories.empty() ? 0 : schema.columns);
  for (const auto& [column, levels] : schema.categories) set_words_[column] = words_for(levels);

  // Every child starts as a leaf; those that are splits are overwritten when their turn comes.
  const auto splits = static_cast<uint32_t>(tree.splits.size());
  Node* nodes = nodes_.reserve(tree.nodes());
  uint32_t* places = places_.reserve(splits + 2);
  const uint32_t any_missing = block.any_missing ? 1 : 0;
  nodes[0] = places[0] = 0;
  for (uint32_t i = 0; i < splits; ++i) {
    const Split split = tree.splits[i];
    const uint32_t left = (2 * i) + 1;
    const uint32_t bump = split.has(Split::kMissingGoesRight) ? 0 : any_missing;
    const Node test = split.categorical() ? kCategorical | add_set(split)
                                          : (kMissingGoesLeft * bump) |
                                                ~(key_at_or_below<float>(split.threshold) + bump);
    nodes[places[i]] = test | (Node{left} << 32) | (Node{split.feature()} << column_shift);
    for (const uint32_t side : {0U, 1U}) {
      nodes[left + side] = Node{left + side} << 32;
      places[split.splits_before(side)] = left + side;
    }
  }
  // A shallow tree is done in one go. In another, few rows end much before a balanced tree's depth.
  const auto balanced = static_cast<size_t>(std::bit_width(splits));
  const size_t depth = splits < 4096 ? tree.depth() : SIZE_MAX;
  first_steps_ = depth <= balanced + 2 ? depth : balanced;
  return (2 * tree.nodes()) + sets_.size();
}

uint32_t PackedTree::exact_side(uint32_t node, const RowSource& source, size_t row) const {
  const Split& split = tree_->splits[tree_->at(node).index];
  return side_of(*tree_, split, source.at(row, split.feature()));
}

template <bool kMissing, bool kRounded, bool kLevels>
void PackedTree::walk_as(const KeyBlock& block, const RowSource& source,
                         std::span<const uint32_t> rows, uint32_t* ends) const {
  const Node* nodes = nodes_.data();
  const uint32_t* sets = sets_.data();
  const int column_shift = 32 + child_bits_;
  const uint32_t child_mask = (1U << child_bits_) - 1;
  constexpr Node kFlags = kMissing || kLevels ? kMissingGoesLeft | kCategorical : 0;

  const auto step = [&](uint32_t at, const uint32_t* row) {
    const Node node = nodes[at];
    uint32_t key = row[(node & ~kFlags) >> column_shift];
    if constexpr (kMissing) key += node / kMissingGoesLeft;
    Node sum = node + key;
    if constexpr (kRounded) {
      if (static_cast<uint32_t>(sum) == UINT32_MAX && key != kMissingKey) [[unlikely]]
        sum += exact_side(at, source, block.first + ((row - block.row(0)) / block.width));
    }
    if constexpr (kLevels) {
      // A level's key is too small to have carried.
      const uint32_t is_set = 0U - static_cast<uint32_t>((node / kCategorical) & 1);
      sum += Node{(sets[(static_cast<uint32_t>(node) + (key / 32)) & is_set] >> (key % 32)) & 1}
             << 32;
    }
    return static_cast<uint32_t>(sum >> 32) & child_mask;
  };

  // Spare places repeat the last walk, which does no harm.
  std::array<uint32_t, kMostWalks + kTogether> live;
  std::iota(live.begin(), live.begin() + std::ssize(rows), 0);
  std::fill_n(ends, rows.size(), 0);
  for (size_t count = rows.size(), steps = first_steps_; count > 0; steps = kLaterSteps) {
    std::fill_n(&live[count], kTogether, live[count - 1]);
    size_t kept = 0;
    for (size_t first = 0; first < count; first += kTogether) {
      uint32_t at[kTogether];
      const uint32_t* keys[kTogether];
      WEALD_UNROLL
      for (size_t i = 0; i < kTogether; ++i) {
        at[i] = ends[live[first + i]];
        keys[i] = block.row(rows[live[first + i]]);
      }
      for (size_t taken = 0; taken < steps; ++taken) {
        WEALD_UNROLL
        for (size_t i = 0; i < kTogether; ++i) at[i] = step(at[i], keys[i]);
      }
      WEALD_UNROLL
      for (size_t i = 0; i < kTogether; ++i) {
        const uint32_t walk = live[first + i];
        ends[walk] = at[i];
        live[kept] = walk;
        kept += static_cast<size_t>(static_cast<uint32_t>(nodes[at[i]]) != 0) &
                (first + i < count ? 1 : 0);
      }
    }
    count = kept;
  }
}

void PackedTree::walk(const KeyBlock& block, const RowSource& source,
                      std::span<const uint32_t> rows, uint32_t* ends) const {
  static constexpr std::array kWalks = {
      &PackedTree::walk_as<false, false, false>, &PackedTree::walk_as<true, false, false>,
      &PackedTree::walk_as<false, true, false>,  &PackedTree::walk_as<true, true, false>,
      &PackedTree::walk_as<false, false, true>,  &PackedTree::walk_as<true, false, true>,
      &PackedTree::walk_as<false, true, true>,   &PackedTree::walk_as<true, true, true>};
  const size_t kind =
      (block.any_missing ? 1 : 0) + (block.any_rounded ? 2 : 0) + (sets_.size() > 1 ? 4 : 0);
  (this->*kWalks[kind])(block, source, rows, ends);
}

}  // namespace weald
