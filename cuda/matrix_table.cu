// The functions that the core calls for a matrix on the GPU.
#include "device/gpu_matrix_api.h"
#include "entry.h"
#include "values.h"

namespace weald::gpu {
namespace {

void copy_to_host(const Matrix* given, double* out) {
  Stream stream;
  Array<char> unused;
  const Matrix matrix = bring(stream, *given, unused);
  const size_t cells = matrix.rows * matrix.columns;
  Array<double> memory;
  double* values = memory.reserve(cells);
  stream.each(cells, [=] WEALD_SHARED(size_t i) {
    values[i] = read(matrix, i / matrix.columns, i % matrix.columns);
  });
  stream.download(out, values, cells);
}

}  // namespace

WEALD_TABLE(MatrixApi, weald_cuda_matrices) = {.version = MatrixApi::kVersion,
                                               .copy_to_host = entry<copy_to_host>};

}  // namespace weald::gpu
