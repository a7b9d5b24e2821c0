// Prediction intervals, calibrated on the out-of-bag rows.
//
// A row's spread is the mean distance of its neighbours' responses from its prediction. Out-of-bag
// errors, each over its row's spread, show how many spreads an interval must reach on either side.
#pragma once

#include <span>
#include <vector>

#include "model/model.h"
#include "model/row_source.h"
#include "support/job.h"

namespace weald {

// Adds the calibration to a model's out-of-bag results, if it has one response, kept its leaves
// and those results are not biased. A row with no `copies` has no weight, and plays no part.
void calibrate_intervals(Model& model, const RowSource& training_rows,
                         std::span<const uint32_t> copies, Job& job);

// Rows x 2. No end lies beyond the training responses.
std::vector<double> predict_intervals(const Model& model, const Table& table, double coverage,
                                      Job& job);

}  // namespace weald
