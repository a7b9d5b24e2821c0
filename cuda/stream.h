// A queue of work on the GPU, and the three parallel steps that everything here is made of: for
// each, scan and sort. Kernels are WEALD_SHARED lambdas that capture pointers by value.
#pragma once

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdint>
#include <cuda/atomic>
#include <cuda/std/functional>
#include <deque>
#include <memory>
#include <new>
#include <vector>

#include "runtime.h"
#include "support/simd.h"

namespace weald::gpu {

// Memory on the GPU. It never shrinks, because freeing stalls every stream.
template <class T>
class Array {
 public:
  // Growing discards the contents.
  T* reserve(size_t size) {
    if (size > capacity_) {
      size = std::max(size, capacity_ + (capacity_ / 2));
      block_.reset();
      capacity_ = 0;
      block_.reset(Runtime::allocate(size * sizeof(T)));
      capacity_ = size;
    }
    return data();
  }

  T* data() const { return static_cast<T*>(block_.get()); }

 private:
  std::unique_ptr<void, void (*)(void*)> block_{nullptr, Runtime::release};
  size_t capacity_ = 0;
};

// Thrust's temporary memory, kept from call to call. One stream uses it, in order.
class Temporaries {
 public:
  using value_type = char;

  char* allocate(ptrdiff_t bytes) {
    auto free = std::ranges::find(blocks_, false, &Block::used);
    Block& block = free != blocks_.end() ? *free : blocks_.emplace_back();
    char* data = block.memory.reserve(std::max<size_t>(bytes, 1));
    block.used = true;
    return data;
  }

  void deallocate(const char* data, size_t /*bytes*/) {
    for (Block& block : blocks_) block.used = block.used && block.memory.data() != data;
  }

 private:
  struct Block {
    Array<char> memory;
    bool used = false;
  };

  std::deque<Block> blocks_;
};

template <class Body>
struct Backwards {
  size_t count;
  Body body;

  WEALD_SHARED void operator()(size_t i) const { body(count - 1 - i); }
};

template <class Sum, class Read>
struct ReadAs {
  Read read;

  WEALD_SHARED Sum operator()(size_t i) const { return read(i); }
};

// Thrust assigns to its output iterators, which a lambda inside one would forbid.
template <class Sum, class Write>
struct WriteAs {
  Write write;

  WEALD_SHARED explicit WriteAs(const Write& own) : write(own) {}
  WriteAs(const WriteAs&) = default;

  WEALD_SHARED WriteAs& operator=(const WriteAs& other) {
    if (this != &other) {
      write.~Write();
      new (&write) Write(other.write);
    }
    return *this;
  }

  WEALD_SHARED void operator()(size_t i, Sum sum) const { write(i, sum); }
};

class Stream : public Runtime {
 public:
  // Calls body(i) for each i below `count`, in no fixed order. The host back end goes from the last
  // to the first, so that a kernel that relies on the usual order fails its tests.
  template <class Body>
  void each(size_t count, const Body& body) {
    thrust::for_each_n(policy(temporaries_), thrust::counting_iterator<size_t>(0), count,
                       Backwards<Body>{count, body});
  }

  // Calls write(i, sum), where the sum is that of read(0) to read(i), and wraps around.
  template <class Sum, class Read, class Write>
  void scan(size_t count, const Read& read, const Write& write) {
    const auto first = thrust::make_transform_iterator(thrust::counting_iterator<size_t>(0),
                                                       ReadAs<Sum, Read>{read});
    thrust::inclusive_scan(policy(temporaries_), first, first + count,
                           thrust::make_tabulate_output_iterator(WriteAs<Sum, Write>(write)),
                           cuda::std::plus<Sum>());
  }

  // A stable sort.
  template <class Key, class Value>
  void sort(size_t count, Key* keys, Value* values) {
    thrust::stable_sort_by_key(policy(temporaries_), keys, keys + count, values);
  }

  template <class T>
  void upload(T* to, const T* from, size_t size) {
    if (size > 0) to_gpu(to, from, size * sizeof(T));
  }

  // Null stays null.
  template <class T>
  T* upload(Array<T>& to, const T* from, size_t size) {
    if (from == nullptr) return nullptr;
    upload(to.reserve(size), from, size);
    return to.data();
  }

  template <class T>
  void download(T* to, const T* from, size_t size) {
    if (size > 0) to_host(to, from, size * sizeof(T));
  }

  template <class T>
  const T* download(std::vector<T>& to, const T* from, size_t size) {
    to.resize(size);
    download(to.data(), from, size);
    return to.data();
  }

  template <class T>
  T* zeroed(Array<T>& array, size_t size) {
    if (size > 0) zero(array.reserve(size), size * sizeof(T));
    return array.data();
  }

 private:
  Temporaries temporaries_;
};

// Returns what it held before. Integer sums do not depend on which thread comes first.
template <class T>
WEALD_SHARED T add_to(T& total, T term) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(total).fetch_add(
      term, cuda::memory_order_relaxed);
}

// Most threads see that they cannot raise it, and so do not queue up.
template <class T>
WEALD_SHARED void raise_to(T& most, T value) {
  const cuda::atomic_ref<T, cuda::thread_scope_device> shared(most);
  if (shared.load(cuda::memory_order_relaxed) < value)
    shared.fetch_max(value, cuda::memory_order_relaxed);
}

// The first i below `count` for which is_before(i) is false, as in a binary search.
template <class IsBefore>
WEALD_SHARED size_t first_not(size_t count, const IsBefore& is_before) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = (low + count) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace weald::gpu
