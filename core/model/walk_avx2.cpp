#define WEALD_AVX2
#include "model/walk_kernel.h"

namespace weald {

WalkRows* avx2_row_walker(bool categorical, bool is_float) {
  return row_walker_kernel(categorical, is_float);
}

}  // namespace weald
