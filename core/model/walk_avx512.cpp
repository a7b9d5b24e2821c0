#define WEALD_AVX512
#include "model/walk_kernel.h"

namespace weald {

WalkRows* avx512_row_walker(bool categorical, bool is_float) {
  return row_walker_kernel(categorical, is_float);
}

}  // namespace weald
