#include "boost/kernel_table.h"

namespace weald {

const BoostKernels& avx2_boost_kernels();

// These loops have no use for what AVX-512 adds at the same width.
const BoostKernels& boost_kernels() {
  return instruction_set() == InstructionSet::kBaseline ? kernel_table() : avx2_boost_kernels();
}

}  // namespace weald
