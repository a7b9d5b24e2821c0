// Fits a forest: checks the data and the settings, presorts, grows, and keeps every tree.
#pragma once

#include <string>
#include <vector>

#include "frame/table.h"
#include "model/model.h"
#include "support/job.h"

namespace weald {

struct ForestRequest {
  std::string kind;
  const Table& x;
  const Table& y;
  const Table& sample_weights;  // no columns if there are none
  std::vector<std::string> class_types;
  Settings settings;
  const Model* earlier;  // a warm start keeps this model's trees and adds to them
};

// The job advances once for each new tree.
Model train_forest(const ForestRequest& request, Job& job);

}  // namespace weald
