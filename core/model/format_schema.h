// The part of the model format that says how each predictor's values are read.
#pragma once

#include <cstdint>

#include "frame/schema.h"
#include "support/bytes.h"

namespace weald {

void write_column_kinds(Writer& out, const Schema& schema);
// `schema` has its columns and names already. `version` is the file's.
void read_column_kinds(Reader& in, uint64_t version, Schema& schema);

}  // namespace weald
