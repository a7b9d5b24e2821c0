// A boosted model's raw scores and predictions. Scores are rows x Model::leaf_width().
#pragma once

#include <span>
#include <vector>

#include "model/model.h"
#include "model/row_source.h"
#include "support/job.h"

namespace weald {

// A model has this setting if it was fitted with an offset.
inline constexpr const char* kOffsetSetting = "offset";

// The table as rows x `width`, or zeros if it has no columns. One number stands for them all.
std::vector<double> read_offsets(const Table& offsets, size_t rows, size_t width);

// The base scores, plus the offsets, which a model that was fitted with some needs.
std::vector<double> start_scores(const Model& model, const Table& offsets, size_t rows);

// Adds each row's leaves in rounds `first` to `end` - 1, in the order of the trees.
void add_rounds(const Model& model, size_t first, size_t end, const RowSource& source,
                std::span<double> scores, Job& job);

// After the first `rounds` rounds.
std::vector<double> raw_scores(const Model& model, const Table& table, const Table& offsets,
                               size_t rounds, Job& job);

// Rows x Model::prediction_width().
std::vector<double> apply_link(const Model& model, std::vector<double> scores);

}  // namespace weald
