#include "grow/options.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weald {
namespace {

// A count of at least `least`, or a share of `rows`, rounded up.
size_t row_limit(const SettingsReader::Entry& entry, int64_t least, size_t rows) {
  if (!entry.given) return least;
  if (const auto* count = entry.get<int64_t>(); count != nullptr && *count >= least) {
    return std::min<size_t>(*count, kMostRows);
  }
  const auto* share = entry.get<double>();
  if (share == nullptr || !(*share > 0 && (*share < 1 || (*share == 1 && least > 1)))) {
    entry.refuse("an integer of at least " + std::to_string(least) +
                 ", or a fraction between 0 and 1");
  }
  return std::max<size_t>(least,
                          static_cast<size_t>(std::ceil(*share * static_cast<double>(rows))));
}

size_t feature_limit(const SettingsReader::Entry& entry, size_t columns) {
  if (entry.empty()) return columns;
  if (entry.is("sqrt")) return static_cast<size_t>(std::sqrt(static_cast<double>(columns)));
  if (entry.is("log2")) return std::bit_width(columns) - 1;
  if (const auto* count = entry.get<int64_t>(); count != nullptr && *count >= 1) {
    return std::min<size_t>(*count, columns);
  }
  const auto* share = entry.get<double>();
  if (share == nullptr || !(*share > 0 && *share <= 1)) {
    entry.refuse("'sqrt', 'log2', a positive integer, or a fraction above 0 and at most 1");
  }
  return static_cast<size_t>(*share * static_cast<double>(columns));
}

}  // namespace

TreeOptions::TreeOptions(SettingsReader& reader, size_t rows, size_t columns, bool classifies) {
  const SettingsReader::Entry depth = reader.take("max_depth");
  max_depth = depth.empty() ? SIZE_MAX : depth.whole(1, 1, INT64_MAX);
  const std::vector<std::string> criteria = criterion_names(classifies);
  split.criterion = criteria[reader.take("criterion").choice(criteria)];
  split.max_features = std::max<size_t>(1, feature_limit(reader.take("max_features"), columns));
  split.least_leaf_rows = row_limit(reader.take("min_samples_leaf"), 1, rows);
  split.least_leaf_share = reader.take("min_weight_fraction_leaf").real(0, 0, 0.5);
  split.least_decrease = reader.take("min_impurity_decrease").real(0, 0);
  split.category_smoothing = reader.take("category_smoothing").real(0, 0, 1e12);
  least_split_rows =
      std::max(row_limit(reader.take("min_samples_split"), 2, rows), 2 * split.least_leaf_rows);
}

}  // namespace weald
