// Fits a forest or a single tree: checks the data and the settings, presorts, and grows.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "grow/grow_trees.h"
#include "grow/prune.h"
#include "model/model.h"

namespace weald {

// A table with no columns stands for an argument that was not given.
struct ForestRequest {
  std::string kind;
  Table x;
  std::shared_ptr<const Frame> presorted;  // in place of x, or beside it
  Table y;
  Table sample_weights;
  Table groups;
  std::vector<std::string> class_types;
  Settings settings;
  GivenBags bags;
  std::shared_ptr<const Model> earlier;  // a warm start keeps this model's trees and adds to them
};

// Refuses an empty X, and a y of another length.
size_t training_rows(const ForestRequest& request);
// `categorical` is the setting categorical_features.
Schema choose_schema(const SettingsReader::Entry& categorical, const ForestRequest& request);

// Asks a host's sampler for each new tree's rows, on this thread.
using Sampler = std::function<std::vector<double>(size_t tree, size_t rows)>;
GivenBags draw_bags(const ForestRequest& request, const Sampler& sampler);

// `categorical` is the setting categorical_features.
std::shared_ptr<const Frame> presort(const Table& x, const Setting& categorical, Job& job);

// A request, checked and presorted. The request must outlive it.
class Training {
 public:
  Training(const ForestRequest& request, Job& job);

  const std::shared_ptr<const Frame>& frame() const { return frame_; }
  const Target& target() const { return target_; }
  // The predictors' values, which a presorted frame gives back only when they are needed.
  const Table& table();

  size_t trees() const { return trees_; }

  // The first call presorts on the GPU, if that is the device. The frame may then be an outline.
  Recipe recipe(Job& job);

  // The job advances once for each new tree.
  Model fit(Job& job);
  // Of the first tree, before any pruning.
  PruningPath pruning_path(Job& job);

 private:
  uint64_t x_fingerprint() const;

  const ForestRequest& request_;
  Table decoded_;
  SettingsReader reader_;
  Target target_;
  uint64_t seed_;
  Schema schema_;
  TreeOptions options_;
  Sampling sampling_;
  size_t trees_;
  bool out_of_bag_;
  bool keep_leaves_;
  bool on_gpu_ = false;
  std::shared_ptr<const Frame> frame_;
  std::unique_ptr<RemoteSearch> remote_;
};

}  // namespace weald
