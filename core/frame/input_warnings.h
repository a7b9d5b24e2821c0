// Notices a table that a model can read, but probably not as its user means it to.
#pragma once

#include <string>
#include <vector>

#include "frame/schema.h"

namespace weald {

// One if the model has column names and the table has none, and one for each column in which
// unknown levels are far commoner than training made likely. The table holds the model's columns.
// Of a long one, a sample of rows is read.
std::vector<std::string> input_warnings(const Schema& schema, const Table& table);

}  // namespace weald
