// The rows that a tree learns from, arranged so that each node's lie together and ascend.
#pragma once

#include <span>

#include "boost/boost_kernels.h"
#include "boost/crew.h"
#include "support/random.h"

namespace weald {

class RowOrder {
 public:
  struct Parting {
    std::span<uint32_t> rows;
    const Router* router;
    size_t lefts = 0;  // the result
  };

  RowOrder(const BinnedRows& binned, const Observations& data)
      : binned_(binned), data_(data), rows_(data.rows), lefts_(data.rows), rights_(data.rows) {}

  // Takes each row that has weight with chance `share`, in steps of 2^-16.
  std::span<uint32_t> sample(double share, RandomKey key, Crew& crew);
  // Several threads may each divide other rows at once.
  void divide(std::span<Parting> partings, Crew& crew);

 private:
  const BinnedRows& binned_;
  const Observations& data_;
  const BoostKernels& kernels_ = boost_kernels();
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> lefts_;  // scratch space, at the same positions
  Buffer<uint32_t> rights_;
};

}  // namespace weald
