// What a forest would predict, to the bit, without ever holding it.
#pragma once

#include <memory>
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
  // It may be called only once. The job advances once for each tree.
  Streamed predict(const Table& table, const std::optional<std::vector<double>>& levels, Job& job);

 private:
  // Finds the quantiles too, unless it leaves in `kept` the trees' parts that will give them.
  Streamed add_up(const Table& table, std::span<const double> levels, double factor, Model& kept,
                  Job& job);

  std::unique_ptr<Training> training_;
  Model outline_;
};

}  // namespace weald
