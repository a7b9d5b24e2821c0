// Batch prediction on a GPU. It equals the CPU's to the bit.
#pragma once

#include "device/gpu_forest_api.h"
#include "model/model.h"
#include "support/job.h"

namespace weald::gpu {

// `scores` must lie where the table does.
void predict(const Model& model, const Table& table, Scores scores, Job& job);

}  // namespace weald::gpu
