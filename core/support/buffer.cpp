#include "support/buffer.h"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace weald {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

size_t alignment_for(size_t bytes) { return bytes >= kHugePage ? kHugePage : kCacheLine; }

}  // namespace

void BlockDeleter::operator()(void* block) const {
  ::operator delete(block, std::align_val_t{alignment_for(bytes)});
}

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (std::align(kHugePage, kHugePage, block, bytes) != nullptr)
    madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

Block allocate_block(size_t bytes) {
  bytes += kCacheLine;
  void* block = ::operator new(bytes, std::align_val_t{alignment_for(bytes)});
  prefer_huge_pages(block, bytes);
  return Block(block, BlockDeleter{bytes});
}

}  // namespace weald
