// Uninitialised, cache-line-aligned memory for the hot arrays. Large blocks ask for huge pages,
// which makes both their first touch and random access into them much cheaper.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

namespace weald {

inline constexpr size_t kCacheLine = 64;

struct BlockDeleter {
  size_t bytes;
  void operator()(void* block) const;
};
using Block = std::unique_ptr<void, BlockDeleter>;

// At least `bytes` + kCacheLine long, so that a vector load may run past the last element.
Block allocate_block(size_t bytes);

// Does nothing for a small block.
void prefer_huge_pages(void* block, size_t bytes);

// For a vector with an entry for each column, which in wide data costs mostly page faults.
template <class T>
void reserve_large(std::vector<T>& items, size_t size) {
  items.reserve(size);
  prefer_huge_pages(items.data(), size * sizeof(T));
}

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) { reserve(size); }

  // Makes room for `size` elements. Growing discards the contents.
  T* reserve(size_t size) {
    if (size > capacity_) [[unlikely]]
      grow(size);
    return data();
  }
  // As reserve, for a buffer that its users leave all zero.
  T* reserve_zeroed(size_t size) {
    if (size > capacity_) [[unlikely]] {
      grow(size);
      std::memset(block_.get(), 0, capacity_ * sizeof(T));
    }
    return data();
  }

  T* data() { return static_cast<T*>(block_.get()); }
  const T* data() const { return static_cast<const T*>(block_.get()); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }

 private:
  [[gnu::noinline]] void grow(size_t size) {
    size = std::max(size, capacity_ + (capacity_ / 4));
    block_.reset();
    capacity_ = 0;
    block_ = allocate_block(size * sizeof(T));
    capacity_ = size;
  }

  Block block_;
  size_t capacity_ = 0;
};

// Many allocations of unknown number and size that all live as long as the arena.
class Arena {
 public:
  template <class T>
  T* take(size_t size) {
    const size_t bytes = ((size * sizeof(T)) + 7) / 8 * 8;
    if (bytes > free_) {
      chunk_bytes_ = std::max(bytes, std::min(4 * chunk_bytes_, kLargestChunk));
      next_ = chunks_.emplace_back(chunk_bytes_).data();
      free_ = chunk_bytes_;
    }
    free_ -= bytes;
    next_ += bytes;
    return reinterpret_cast<T*>(next_ - bytes);
  }

 private:
  static constexpr size_t kLargestChunk = size_t{256} << 20;

  std::vector<Buffer<uint8_t>> chunks_;
  uint8_t* next_ = nullptr;
  size_t free_ = 0;
  size_t chunk_bytes_ = 4096;
};

}  // namespace weald
