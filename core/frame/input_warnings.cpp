#include "frame/input_warnings.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "support/random.h"
#include "support/settings.h"

namespace weald {
namespace {

constexpr size_t kSampledRows = 400;

// Far commoner is three times as common, or a quarter of all rows more, and never a stray 2%. Under
// Chernoff's bound, chance must also give so many in fewer than one batch in 100.
bool far_exceeds(double share, double expected, double rows) {
  if (share <= std::min(3 * expected, expected + 0.25) + 0.02) return false;
  double divergence = share * std::log(share / expected);
  if (share < 1) divergence += (1 - share) * std::log((1 - share) / (1 - expected));
  return rows * divergence > std::log(100);
}

void check_levels_of(const Schema& schema, const Table& table, size_t column,
                     std::vector<std::string>& warnings) {
  const Levels& levels = *schema.levels_of(column);
  if (levels.unknown_share() >= 1) return;
  const Labels* labels = table.sparse ? nullptr : table.columns[column].labels.get();
  const auto label_of = [&](double value) {
    return labels != nullptr ? (*labels)[static_cast<size_t>(value)] : number_text(value);
  };
  const size_t sampled = std::min(table.rows, kSampledRows);
  const auto finds = [&](const std::string& label) { return levels.find(label).has_value(); };
  if (labels != nullptr && labels->size() <= sampled && std::ranges::all_of(*labels, finds)) return;
  const RandomKey key;
  std::unordered_map<double, bool> is_known;
  double present = 0;
  double unknown = 0;
  double example = 0;
  for (size_t i = 0; i < sampled; ++i) {
    const double value = table.at(table.rows > kSampledRows ? key.below(table.rows, i) : i, column);
    if (labels != nullptr ? !(value >= 0 && value < static_cast<double>(labels->size()))
                          : std::isnan(value))
      continue;
    ++present;
    const auto [entry, added] = is_known.try_emplace(value);
    if (added) entry->second = finds(label_of(value));
    if (!entry->second && unknown++ == 0) example = value;
  }
  const bool is_stray = unknown == 1 && present > 1;
  if (unknown == 0 || is_stray || !far_exceeds(unknown / present, levels.unknown_share(), present))
    return;
  // Codes in place of words are about to be refused.
  if (labels == nullptr && levels.are_mostly_words()) return;
  warnings.push_back(describe_column(schema.names, column) +
                     " has levels that the model does not know, such as '" + label_of(example) +
                     "', in " + number_text(std::round(100 * unknown / present)) +
                     "% of its values, which is far more than training made likely. Check that it "
                     "is spelt and coded as it was then");
}

}  // namespace

std::vector<std::string> input_warnings(const Schema& schema, const Table& table) {
  std::vector<std::string> warnings;
  if (table.width() != schema.columns) return warnings;
  if (only_count(table.names) && !only_count(schema.names)) {
    warnings.push_back(
        "X has no column names, but the model was fitted with them. The columns are "
        "taken to be in the training order, starting with '" +
        schema.names[0] + "'");
  }
  if (table.on_gpu) return warnings;
  for (const auto& [column, levels] : schema.categories)
    check_levels_of(schema, table, column, warnings);
  for (const auto& [column, scale] : schema.scales) {
    if (scale.kind == ColumnKind::kOrdered) check_levels_of(schema, table, column, warnings);
  }
  return warnings;
}

}  // namespace weald
