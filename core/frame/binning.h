// max_bins: merges neighbouring ranks into bins of about equal weight. It changes nothing else.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weald {

// What a set of rows means to the bins. Masses add up.
struct Mass {
  uint64_t rows = 0;    // of positive weight; others affect no bin
  uint64_t weight = 0;  // of those in the sample that places the edges

  void operator+=(const Mass& other) { *this = {rows + other.rows, weight + other.weight}; }
  void operator-=(const Mass& other) { *this = {rows - other.rows, weight - other.weight}; }
};

struct Binning {
  Binning() = default;
  // `copies` is each row's whole-number weight.
  Binning(size_t most_bins, std::span<const uint32_t> copies, uint64_t seed);

  size_t most_bins = 0;      // 0 keeps every rank
  std::vector<Mass> masses;  // by row
  Mass total;
};

struct Bins {
  // `masses` is by rank. With bins enough, each rank that has rows gets its own.
  Bins(std::span<const Mass> masses, size_t most_bins);

  std::vector<uint32_t> bin_of;  // by rank
  std::vector<uint32_t> lowest;  // by bin: the least and the greatest rank that has rows
  std::vector<uint32_t> highest;
};

}  // namespace weald
