// The options of one tree: each with its default, range and error message.
#pragma once

#include "split/splitter.h"
#include "support/settings.h"

namespace weald {

struct TreeOptions {
  // Takes its settings from `reader`, and resolves those that are shares of the data.
  TreeOptions(SettingsReader& reader, size_t rows, size_t columns, bool classifies);

  SplitOptions split;
  size_t max_depth;
  size_t least_split_rows;
};

}  // namespace weald
