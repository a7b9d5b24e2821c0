#include "split/splitter.h"

#include "split/splitter_kernel.h"

namespace weald {

decltype(Splitter::create) create_avx2_splitter;
decltype(Splitter::create) create_avx512_splitter;

std::unique_ptr<Splitter> Splitter::create(const Frame& frame, const Target& target,
                                           const SplitOptions& options, const Job& job) {
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::kAvx512) return create_avx512_splitter(frame, target, options, job);
  if (set == InstructionSet::kAvx2) return create_avx2_splitter(frame, target, options, job);
  return std::make_unique<SplitterKernel>(frame, target, options, job);
}

std::vector<std::string> criterion_names(bool classifies) {
  std::vector<std::string> names;
  for (const CriterionEntry& entry : list_criteria(Criteria{}, classifies))
    names.push_back(entry.name);
  return names;
}

}  // namespace weald
