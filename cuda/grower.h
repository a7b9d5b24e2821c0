// One tree in flight: its stream, its memory, and the steps of a level.
#pragma once

#include "level.h"

namespace weald::gpu {

struct Grower {
  explicit Grower(const Presorted& presorted) { level_.data = presorted.data; }

  // How many fit in the GPU's free memory. Throws if none does.
  static size_t count_room(const Data& data);

  void begin_tree(const Bag& bag);

  // Searches the nodes, and starts to restage those that split.
  Answers split_nodes(const Node* nodes, size_t count);

 private:
  Stream stream_;
  Memory memory_;
  Level level_{};
  std::vector<Found> found_;
  std::vector<uint32_t> levels_;
  std::vector<uint8_t> marks_;
};

}  // namespace weald::gpu
