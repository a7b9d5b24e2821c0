#include "model/format_schema.h"

namespace weald {

void write_column_kinds(Writer& out, const Schema& schema) {
  out(uint64_t{schema.categories.size()});
  for (const auto& [column, levels] : schema.categories) {
    out(uint64_t{column});
    out(levels.labels());
  }
}

void read_column_kinds(Reader& in, uint64_t /*version*/, Schema& schema) {
  for (size_t left = in.count(1); left > 0; --left) {
    Levels& levels = schema.categories[in.get<uint64_t>()];
    for (const std::string& label : in.get<Labels>()) levels.add(label);
  }
}

}  // namespace weald
