#include "boost/row_order.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weald {
namespace {

constexpr size_t kRowsPerDraw = 4;

size_t draw_rows(const Observations& data, size_t first, size_t end, double share, RandomKey key,
                 uint32_t* out) {
  const auto bound = static_cast<uint64_t>(std::ceil(share * 0x1p16));
  size_t count = 0;
  for (size_t draw = first / kRowsPerDraw; draw * kRowsPerDraw < end; ++draw) {
    const uint64_t bits = key.bits(draw);
    WEALD_UNROLL
    for (size_t i = 0; i < kRowsPerDraw; ++i) {
      out[count] = static_cast<uint32_t>((draw * kRowsPerDraw) + i);
      count += static_cast<size_t>(((bits >> (16 * i)) & 0xffff) < bound);
    }
  }
  while (count > 0 && out[count - 1] >= end) --count;
  if (data.weights.empty()) return count;
  return std::remove_if(out, out + count, [&](uint32_t row) { return data.weights[row] == 0; }) -
         out;
}

}  // namespace

std::span<uint32_t> RowOrder::sample(double share, RandomKey key, Crew& crew) {
  const size_t parts = crew.parts(data_.rows / 2);
  if (share == 1 && data_.weights.empty()) {
    crew.run(parts, data_.rows / 4, [&](size_t part, size_t /*member*/) {
      const Portion own(data_.rows, part, parts);
      std::iota(&rows_[own.first], &rows_[own.end], static_cast<uint32_t>(own.first));
    });
    return {rows_.data(), data_.rows};
  }
  const auto first_of = [&](size_t part) {
    return part == parts ? data_.rows : data_.rows * part / parts / kRowsPerDraw * kRowsPerDraw;
  };
  std::vector<size_t> starts(parts + 1);
  crew.run(parts, data_.rows, [&](size_t part, size_t /*member*/) {
    starts[part + 1] =
        draw_rows(data_, first_of(part), first_of(part + 1), share, key, &lefts_[first_of(part)]);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  crew.run(parts, starts.back() / 4, [&](size_t part, size_t /*member*/) {
    std::copy_n(&lefts_[first_of(part)], starts[part + 1] - starts[part], &rows_[starts[part]]);
  });
  return {rows_.data(), starts.back()};
}

void RowOrder::divide(std::span<Parting> partings, Crew& crew) {
  size_t total = 0;
  for (const Parting& parting : partings) total += parting.rows.size();
  const size_t parts = crew.parts(total);
  if (parts == 1) {
    for (Parting& parting : partings) {
      uint32_t* rights = &rights_[parting.rows.data() - rows_.data()];
      parting.lefts =
          kernels_.divide(binned_, *parting.router, parting.rows, parting.rows.data(), rights);
      std::copy_n(rights, parting.rows.size() - parting.lefts, parting.rows.data() + parting.lefts);
    }
    return;
  }
  struct Piece {
    Parting* parting;
    size_t first;  // in rows_
    size_t size;
    size_t lefts = 0;
    size_t lefts_before = 0;
  };
  std::vector<Piece> pieces;
  for (Parting& parting : partings) {
    const size_t count = ((parts * parting.rows.size()) + total - 1) / total;
    for (size_t i = 0; i < count; ++i) {
      const Portion own(parting.rows.size(), i, count);
      pieces.push_back({.parting = &parting,
                        .first = (parting.rows.data() - rows_.data()) + own.first,
                        .size = own.size()});
    }
  }
  crew.run(pieces.size(), total, [&](size_t i, size_t /*member*/) {
    Piece& piece = pieces[i];
    piece.lefts =
        kernels_.divide(binned_, *piece.parting->router, {&rows_[piece.first], piece.size},
                        &lefts_[piece.first], &rights_[piece.first]);
  });
  for (Piece& piece : pieces) {
    piece.lefts_before = piece.parting->lefts;
    piece.parting->lefts += piece.lefts;
  }
  crew.run(pieces.size(), total, [&](size_t i, size_t /*member*/) {
    const Piece& piece = pieces[i];
    std::copy_n(&lefts_[piece.first], piece.lefts, piece.parting->rows.data() + piece.lefts_before);
    std::copy_n(&rights_[piece.first], piece.size - piece.lefts,
                &rows_[piece.first + piece.parting->lefts - piece.lefts_before]);
  });
}

}  // namespace weald
