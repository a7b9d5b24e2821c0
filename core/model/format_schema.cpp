#include "model/format_schema.h"

#include <algorithm>

namespace weald {
namespace {

void write_levels(Writer& out, const Levels& levels) {
  std::vector<uint8_t> seen(levels.labels().size());
  for (size_t level = 0; level < seen.size(); ++level)
    seen[level] = static_cast<uint8_t>(levels.seen(level));
  out(levels.remembered_labels());
  out(seen);
  out(levels.unknown_share());
}

Levels read_levels(Reader& in, uint64_t version) {
  const auto labels = in.get<Labels>();
  if (version == 1) return Levels(labels);
  using Seen = Levels::Seen;
  std::vector<Seen> seen;
  for (const uint8_t code : in.get<std::vector<uint8_t>>()) seen.push_back(static_cast<Seen>(code));
  const size_t forgotten = std::ranges::count(seen, Seen::kOnceAndForgotten);
  const auto unknown_share = in.get<double>();
  if (seen.size() != labels.size() + forgotten ||
      std::ranges::any_of(seen, [](Seen one) { return one > Seen::kOnceAndForgotten; }) ||
      !(unknown_share > 0 && unknown_share <= 1))
    refuse_damaged("a column's levels are inconsistent");
  return Levels(labels, std::move(seen), unknown_share);
}

}  // namespace

void write_column_kinds(Writer& out, const Schema& schema) {
  out(uint64_t{schema.categories.size()});
  for (const auto& [column, levels] : schema.categories) {
    out(uint64_t{column});
    write_levels(out, levels);
  }
  out(uint64_t{schema.scales.size()});
  for (const auto& [column, scale] : schema.scales) {
    out(uint64_t{column});
    out(static_cast<uint8_t>(scale.kind));
    if (scale.kind == ColumnKind::kOrdered) write_levels(out, scale.levels);
  }
}

void read_column_kinds(Reader& in, uint64_t version, Schema& schema) {
  for (size_t left = in.count(1); left > 0; --left) {
    const auto column = in.get<uint64_t>();
    schema.categories[column] = read_levels(in, version);
  }
  for (size_t left = version == 1 ? 0 : in.count(1); left > 0; --left) {
    const auto column = in.get<uint64_t>();
    const auto kind = static_cast<ColumnKind>(in.get<uint8_t>());
    const bool is_ordered = kind == ColumnKind::kOrdered;
    if (column >= schema.columns || schema.categories.contains(column) ||
        !(is_ordered || is_time(kind)))
      refuse_damaged("a column's kind is inconsistent");
    schema.scales[column] = {.kind = kind,
                             .levels = is_ordered ? read_levels(in, version) : Levels()};
  }
}

}  // namespace weald
