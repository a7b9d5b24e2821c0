// What a training column of plain text holds. The rule goes by the shape of the distinct labels.
#pragma once

#include <string>

#include "frame/table.h"

namespace weald {

// Whether every label is an ISO 8601 date or blank, and some are dates.
bool text_holds_dates(const Labels& labels);

// Refuses numbers, and other dates or times: they may be codes, but if they are not, categories
// would lose their order. `name` is the column's, for the message.
void check_text_categories(const Labels& labels, const std::string& name);

}  // namespace weald
