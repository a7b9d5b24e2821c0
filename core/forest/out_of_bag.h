// Judges a forest on its training rows, each by the trees that never drew it.
#pragma once

#include <functional>
#include <vector>

#include "model/visit_leaves.h"

namespace weald {

// Refuses unless every tree was bagged from a table of that many rows.
void check_bags_match(const Model& model, size_t rows);

// For each tree, the rows that it drew, ascending and with repeats.
std::vector<std::vector<int64_t>> drawn_rows(const Model& model, Job& job);

// As visit_leaves, for the training rows that each tree left out.
void visit_out_of_bag(const Model& model, const RowSource& source, Job& job,
                      const std::function<void(const Arrivals&)>& visit);

OutOfBag score_out_of_bag(const Model& model, const RowSource& source, const Target& target,
                          Job& job);

}  // namespace weald
