// TreeSHAP (Lundberg and others, 2020), in its path-dependent form.
//
// Take a leaf of value v. For each predictor j on its path, let z_j be the share of the weight that
// follows the path at j's splits, and s_j be 1 if the row does. Predictor i then gets
//
//     v (s_i - z_i) * integral over t from 0 to 1 of the product, over j != i, of f_j(t),
//     where f_j(t) = z_j + (s_j - z_j) t.
//
// Gauss-Legendre quadrature gives that integral. Its factors are all positive, so nothing cancels
// and the result stays additive at any depth. One pass over a tree shares the products among
// leaves.
#pragma once

#include <vector>

#include "model/model.h"
#include "support/job.h"

namespace weald {

// Rows x predictors x Model::leaf_width(). With the expected values, they add up to a forest's
// predictions, or to a boosted model's raw scores.
std::vector<double> shap_values(const Model& model, const Table& table, Job& job);

// For each of those columns, its mean over the trees' training weight.
std::vector<double> expected_values(const Model& model);

}  // namespace weald
