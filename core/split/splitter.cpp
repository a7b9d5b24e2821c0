#include "split/splitter.h"

#include "split/kernels.h"

namespace weald {
namespace {

SplitKernels chosen_kernels() {
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::kAvx512) return avx512_split_kernels();
  return set == InstructionSet::kAvx2 ? avx2_split_kernels() : kSplitKernels;
}

}  // namespace

std::unique_ptr<Splitter> Splitter::create(const SplitInputs& inputs, const Job& job) {
  return chosen_kernels().splitter(inputs, job);
}

std::unique_ptr<Proposer> Proposer::create_restaged(const SplitInputs& inputs,
                                                    const RunColumns& runs, Job& job) {
  return PartialProposer::create(inputs, runs, job);
}

std::unique_ptr<PartialProposer> PartialProposer::create(const SplitInputs& inputs,
                                                         const RunColumns& runs, Job& job) {
  return chosen_kernels().restaged_proposer(inputs, runs, job);
}

std::unique_ptr<SumSearch> SumSearch::create(const SplitInputs& inputs, const Job& job) {
  return chosen_kernels().sum_search(inputs, job);
}

std::vector<CriterionTraits> criteria_for(bool classifies) {
  std::vector<CriterionTraits> traits;
  for (const CriterionEntry& entry : list_criteria(Criteria{}, classifies))
    traits.push_back(entry.traits);
  return traits;
}

}  // namespace weald
