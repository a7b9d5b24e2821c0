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

Block allocate_block(size_t bytes) {
  bytes += kCacheLine;
  void* block = ::operator new(bytes, std::align_val_t{alignment_for(bytes)});
#ifdef __linux__
  if (bytes >= kHugePage) madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return Block(block, BlockDeleter{bytes});
}

}  // namespace weald
