// BoostKernels for one instruction set. Include it in one source file for each.
#pragma once

#include "boost/cut_kernel.h"
#include "boost/derivative_kernel.h"
#include "boost/histogram_kernel.h"
#include "boost/route_kernel.h"

WEALD_KERNELS_BEGIN

inline const BoostKernels& kernel_table() {
  static constexpr BoostKernels kTable{.differentiate = differentiate,
                                       .round = round_chunk,
                                       .add_rows = add_rows,
                                       .score_cuts = score_cuts,
                                       .best_cut = best_cut,
                                       .divide = divide_rows,
                                       .find_nodes = find_nodes};
  return kTable;
}

WEALD_KERNELS_END
