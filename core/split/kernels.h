// The searches of one instruction set. Include this in one source file for each.
#pragma once

#include <memory>

#include "split/bucketed_splitter.h"
#include "split/restaged_proposer.h"
#include "split/summed_search.h"

namespace weald {

struct SplitKernels {
  decltype(&Splitter::create) splitter;
  decltype(&PartialProposer::create) restaged_proposer;
  decltype(&SumSearch::create) sum_search;
};
SplitKernels avx2_split_kernels();
SplitKernels avx512_split_kernels();

}  // namespace weald

WEALD_KERNELS_BEGIN

inline std::unique_ptr<Splitter> make_splitter(const SplitInputs& inputs, const Job& job) {
  return std::make_unique<BucketedSplitter>(inputs, job);
}
inline std::unique_ptr<PartialProposer> make_restaged_proposer(const SplitInputs& inputs,
                                                               const RunColumns& runs, Job& job) {
  return std::make_unique<RestagedProposer>(inputs, runs, job);
}
inline std::unique_ptr<SumSearch> make_sum_search(const SplitInputs& inputs, const Job& job) {
  return std::make_unique<SummedSearch>(inputs, job);
}
inline constexpr SplitKernels kSplitKernels{make_splitter, make_restaged_proposer, make_sum_search};

WEALD_KERNELS_END
