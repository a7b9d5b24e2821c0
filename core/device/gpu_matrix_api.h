// How the core reads a few values of a matrix that is on the GPU. It is used as ForestApi is.
#pragma once

#include "device/gpu_forest_api.h"

namespace weald::gpu {

struct MatrixApi {
  static constexpr const char* kName = "weald_cuda_matrices";
  static constexpr uint32_t kVersion = 1;  // raise it with any change to this file, or to Matrix

  uint32_t version;

  // Into the host's memory, row by row.
  const char* (*copy_to_host)(const Matrix*, double*);
};

}  // namespace weald::gpu
