// The searches of one instruction set. Include this in one source file for each.
#pragma once

#include <memory>

#include "split/bucketed_splitter.h"
#include "split/restaged_proposer.h"

namespace weald {

struct SplitKernels {
  decltype(&Splitter::create) splitter;
  decltype(&Proposer::create_restaged) restaged_proposer;
};
SplitKernels avx2_split_kernels();
SplitKernels avx512_split_kernels();

}  // namespace weald

WEALD_KERNELS_BEGIN

inline std::unique_ptr<Splitter> make_splitter(const SplitInputs& inputs, const Job& job) {
  return std::make_unique<BucketedSplitter>(inputs, job);
}
inline std::unique_ptr<Proposer> make_restaged_proposer(const SplitInputs& inputs,
                                                        const RunColumns& runs, Job& job) {
  return std::make_unique<RestagedProposer>(inputs, runs, job);
}
inline constexpr SplitKernels kSplitKernels{make_splitter, make_restaged_proposer};

WEALD_KERNELS_END
