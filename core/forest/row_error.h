#pragma once

#include <algorithm>

#include "frame/target.h"

namespace weald {

// The squared error of one row, or whether its class is wrong, averaged over the outputs. The
// prediction is `sums` times `factor`.
inline double row_error(const Target& target, size_t row, const double* sums, double factor) {
  const Outputs& outputs = target.outputs;
  double error = 0;
  for (size_t output = 0, first = 0; output < outputs.count; ++output) {
    if (outputs.classifies()) {
      const size_t end = first + outputs.classes[output].size();
      error +=
          std::max_element(sums + first, sums + end) == sums + target.classes(output)[row] ? 0 : 1;
      first = end;
    } else {
      const double miss = (sums[output] * factor) - target.responses(output)[row];
      error += miss * miss;
    }
  }
  return error / static_cast<double>(outputs.count);
}

}  // namespace weald
