// Lends histograms to a tree's nodes, and fills them. Each thread reuses those that it gave back,
// which are still in its cache.
//
// A node that keeps its histogram saves summing its larger child. So nodes keep them while the
// memory is in proportion to the data, and beyond that each is summed from rows when it is
// searched.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "boost/histograms.h"
#include "support/buffer.h"

namespace weald {

class NodeHistograms {
 public:
  // Sets `summed` from the rows, and takes it from any `parent`, which then is the sibling's.
  struct Wanted {
    std::span<const uint32_t> rows;
    int64_t* summed;
    int64_t* parent = nullptr;
  };

  NodeHistograms(const BinnedRows& binned, size_t lanes, HistogramBuilder& builder, size_t threads);

  // Recalls every histogram. `columns` ascend, and must outlive the tree.
  void start_tree(std::span<const uint32_t> columns);
  size_t bins() const { return bins_; }  // in those columns
  // How many nodes may advance together.
  size_t batch_size() const { return batch_size_; }
  // Whether each of that many threads may grow a subtree of its own.
  bool serves_apart(size_t threads) const {
    return builder_.is_reentrant() && threads <= most_kept_;
  }
  bool has_room(size_t thread, size_t more) const {
    return spare_[thread].size() >= more || lent_ + more <= most_kept_ + spare_[thread].size();
  }

  int64_t* take(size_t thread);
  // Sets `histogram` to null, which it may be already.
  void give_back(size_t thread, int64_t*& histogram);
  void fill(std::span<const Wanted> wanted, Crew& crew);

 private:
  const BinnedRows& binned_;
  size_t lanes_;
  HistogramBuilder& builder_;
  size_t batch_size_;
  size_t most_kept_;
  std::span<const uint32_t> columns_;
  std::vector<uint32_t> unlisted_;  // those of them
  size_t bins_ = 0;
  std::vector<std::vector<int64_t*>> spare_;  // for each thread
  std::mutex mutex_;
  std::vector<Buffer<int64_t>> all_;
  std::atomic<size_t> lent_ = 0;
};

inline void subtract_cells(int64_t* __restrict from, const int64_t* __restrict part, size_t lanes) {
  for (size_t i = 0; i < lanes; ++i) from[i] -= part[i];
}

}  // namespace weald
