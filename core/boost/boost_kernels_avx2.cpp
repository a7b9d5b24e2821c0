#define WEALD_AVX2
#include "boost/kernel_table.h"

namespace weald {

const BoostKernels& avx2_boost_kernels() { return kernel_table(); }

}  // namespace weald
