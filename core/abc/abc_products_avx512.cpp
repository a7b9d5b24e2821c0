#define WEALD_AVX512
#include "abc/abc_products_kernel.h"

namespace weald::abc {

AddProducts* avx512_products() { return add_products_kernel; }

}  // namespace weald::abc
