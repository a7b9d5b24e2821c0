// Tells one X from another, such as the training rows from the same rows sorted.
//
// A fingerprint is a sum of hashes, one for each cell of some evenly spaced rows. It sees numbers
// as the trees do, rounded to float's precision, and categories by label, so the input's format
// makes no difference. The fingerprints of the parts of a table add up to that of the whole.
#pragma once

#include <cstdint>
#include <span>

#include "frame/frame.h"

namespace weald {

// The table may be on a GPU.
uint64_t fingerprint(const Schema& schema, const Table& table);
// Of a part of a table of `rows` rows, in which its own rows have these `places`.
uint64_t fingerprint(const Schema& schema, const Table& part, std::span<const uint32_t> places,
                     size_t rows);
// Of the table that a frame without bins was made from.
uint64_t fingerprint(const Frame& frame);

}  // namespace weald
