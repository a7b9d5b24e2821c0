#define WEALD_AVX512
#include "split/splitter_kernel.h"

namespace weald {

std::unique_ptr<Splitter> create_avx512_splitter(const Frame& frame, const Target& target,
                                                 const SplitOptions& options, const Job& job) {
  return std::make_unique<SplitterKernel>(frame, target, options, job);
}

}  // namespace weald
