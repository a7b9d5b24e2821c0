#define WEALD_AVX2
#include "abc/abc_products_kernel.h"

namespace weald::abc {

AddProducts* avx2_products() { return add_products_kernel; }

}  // namespace weald::abc
