#define WEALD_AVX512
#include "split/kernels.h"

weald::SplitKernels weald::avx512_split_kernels() { return kSplitKernels; }
