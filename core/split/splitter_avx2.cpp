#define WEALD_AVX2
#include "split/kernels.h"

weald::SplitKernels weald::avx2_split_kernels() { return kSplitKernels; }
