// Orders a few thousand distinct keys that are the bits of doubles, made to compare as integers.
// One counting pass by value leaves only short stretches to sort, unless the values are very
// uneven.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weald {

class KeySorter {
 public:
  // Fills `order` with the keys' positions, from the least key up.
  void sort(std::span<const int64_t> keys, uint32_t* order);

 private:
  struct Item {
    int64_t key;
    uint32_t position;
  };

  std::vector<uint32_t> slots_;
  std::vector<uint32_t> ends_;
  std::vector<Item> items_;
};

}  // namespace weald
