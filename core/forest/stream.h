// What a forest would predict, to the bit, without ever holding it.
#pragma once

#include <optional>
#include <vector>

#include "forest/train.h"

namespace weald {

struct Streamed {
  std::vector<double> predictions;  // as from predict
  std::vector<double> quantiles;    // as Quantiles::values
};

// The request must outlive it.
class StreamedForest {
 public:
  StreamedForest(const ForestRequest& request, Job& job);

  // The model's columns and outputs, without its trees.
  const Model& outline() const { return outline_; }
  // The job advances once for each tree.
  Streamed predict(const Table& table, const std::optional<std::vector<double>>& levels, Job& job);

 private:
  Streamed add_up(const Table& table, std::span<const double> levels, double factor, Job& job);

  Training training_;
  Model outline_;
};

}  // namespace weald
