// Is there any signal? Refits on shuffled targets, on one presort (Ojala and Garriga, 2010; Altmann
// and others, 2010).
#pragma once

#include <string>
#include <vector>

#include "forest/train.h"

namespace weald {

// A p-value is the share of fits, the real one among them, that did at least as well as it.
struct PermutationTest {
  double score = 0;  // out of bag
  double score_p_value = 1;
  std::vector<double> null_scores;
  std::vector<double> importances;          // by impurity
  std::vector<double> importance_p_values;  // of out-of-bag importance over its standard error
  std::string bias;  // as in OutOfBag. The p-values hold even so, as all the fits share the bias
};

PermutationTest permutation_test(ForestRequest request, int64_t permutations, Job& job);

}  // namespace weald
