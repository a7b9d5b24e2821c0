#include "abc/abc_products.h"

#include <algorithm>

#include "abc/abc_matrix.h"
#include "abc/abc_products_kernel.h"

namespace weald::abc {

void add_all_products(const double* strips, size_t depth, double sign, Triangle& matrix,
                      size_t corner, Job& job) {
  constexpr size_t kBand = 6;  // strips that stay in cache while the others pass
  AddProducts* add = add_products_kernel;
  if (instruction_set() == InstructionSet::kAvx2) add = avx2_products();
  if (instruction_set() == InstructionSet::kAvx512) add = avx512_products();
  const size_t count = matrix.strips - corner;
  const size_t bands = (count + kBand - 1) / kBand;
  job.parallel_for(bands, count * count * depth / 4, [&](size_t task, size_t /*worker*/) {
    const size_t first = (bands - 1 - task) * kBand;  // the longest first
    const size_t end = std::min(count, first + kBand);
    for (size_t right = 0; right < end; ++right) {
      for (size_t left = std::max(first, right); left < end; ++left) {
        const size_t top = (corner + left) * kStrip;
        add(strips + (left * kStrip * depth), strips + (right * kStrip * depth), depth, sign,
            matrix.row(top) + ((corner + right) * kStrip), Triangle::row_length(top));
      }
    }
  });
}

}  // namespace weald::abc
