// Lends histograms to a tree's nodes. Each thread reuses those that it gave back, which are still
// in its cache.
#pragma once

#include <mutex>
#include <vector>

#include "support/buffer.h"

namespace weald {

class HistogramPool {
 public:
  HistogramPool(size_t lanes, size_t threads) : lanes_(lanes), spare_(threads) {}

  int64_t* take(size_t thread) {
    std::vector<int64_t*>& own = spare_[thread];
    if (own.empty()) {
      const std::scoped_lock lock(mutex_);
      if (lent_ == all_.size()) all_.emplace_back(lanes_);
      return all_[lent_++].data();
    }
    int64_t* histogram = own.back();
    own.pop_back();
    return histogram;
  }
  void give_back(size_t thread, int64_t* histogram) {
    if (histogram != nullptr) spare_[thread].push_back(histogram);
  }
  void recall_all() {
    lent_ = 0;
    for (std::vector<int64_t*>& own : spare_) own.clear();
  }

 private:
  size_t lanes_;  // in a whole histogram
  std::vector<std::vector<int64_t*>> spare_;
  std::mutex mutex_;
  std::vector<Buffer<int64_t>> all_;
  size_t lent_ = 0;
};

}  // namespace weald
