// A passing copy of one tree, which a large batch of rows repays: 8 bytes a node, integer
// comparisons, and leaves that lead to themselves, so that rows take several steps without a test.
#pragma once

#include <span>
#include <vector>

#include "model/key_block.h"
#include "model/model.h"

namespace weald {

class PackedTree {
 public:
  // How many words a model's trees take, on average; 0 if one of them cannot be packed.
  static size_t words(const Schema& schema, std::span<const Member> members);

  // Returns how many words it takes.
  size_t pack(const Schema& schema, const Tree& tree, const KeyBlock& block);

  // Sets ends[i] to the node in which rows[i] of the block ends. At most kMostWalks rows.
  void walk(const KeyBlock& block, const RowSource& source, std::span<const uint32_t> rows,
            uint32_t* ends) const;

 private:
  // From the lowest bit: the complement of the threshold's key, the left child, the column, and
  // these flags. Adding a row's key carries into the child exactly if the row goes right. In place
  // of a key, a categorical split says where the set of keys that go right begins.
  using Node = uint64_t;
  static constexpr Node kMissingGoesLeft = Node{1} << 63;
  static constexpr Node kCategorical = Node{1} << 62;

  static int child_bits(const Schema& schema);
  uint32_t add_set(const Split& split);

  template <bool kMissing, bool kRounded, bool kLevels>
  void walk_as(const KeyBlock& block, const RowSource& source, std::span<const uint32_t> rows,
               uint32_t* ends) const;
  uint32_t exact_side(uint32_t node, const RowSource& source, size_t row) const;

  const Tree* tree_ = nullptr;
  int child_bits_ = 0;
  size_t first_steps_ = 0;
  Buffer<Node> nodes_;
  Buffer<uint32_t> places_;  // the node of each split
  std::vector<uint32_t> sets_;
  std::vector<uint32_t> set_words_;  // by column
};

}  // namespace weald
