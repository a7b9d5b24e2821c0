// A forest on the GPU, for batch prediction.
#pragma once

#include "values.h"

namespace weald::gpu {

struct Forest {
  explicit Forest(const Trees& trees);

  void score(const Matrix& rows, const Scores& scores);

 private:
  Stream stream_;
  Trees trees_;
  Array<char> arrays_;
  Array<TreeArrays> list_;
  Array<char> rows_;
  Array<double> means_;
  Array<int32_t> votes_;
};

}  // namespace weald::gpu
