#include "cluster/cluster_slab.h"

#include <algorithm>

#include "cluster/cluster_numbers.h"

namespace weald::cluster {
namespace {

Chunk read_chunk(Inbox& in, const Slab& slab) {
  Chunk chunk{};
  chunk.column = in.whole(slab.columns + 1);
  chunk.type = read_type(in);
  chunk.count = in.whole(slab.rows);
  chunk.rows = in.take(chunk.count < slab.rows ? 2 * chunk.count : 0);
  chunk.values = in.take(chunk.count * size_of(chunk.type));
  bool rises = true;
  for (size_t i = 1; i < chunk.rows.size() / 2; ++i) rises &= chunk.row(i - 1) < chunk.row(i);
  expect(chunk.count > 0 && rises && chunk.row(chunk.count - 1) < slab.rows,
         "a column's rows are out of order");
  return chunk;
}

}  // namespace

void Chunk::write(Outbox& out) const {
  out.whole(column);
  write_type(out, type);
  out.whole(count);
  out.bytes.append(rows.data(), rows.size());
  out.bytes.append(values.data(), values.size());
}

Slab::Slab(Inbox& in)
    : place(in.fixed<uint64_t>()),
      rows(in.whole(kMostSlabRows)),
      columns(in.whole(kMostColumns)),
      entries(in.whole(rows * columns)) {
  expect(rows > 0 && columns > 0, "a slab is empty");
  for (size_t left = in.count(); left > 0; --left) {
    SlabLevels& own = levels[in.whole(columns - 1)];
    own.is_text = in.whole(1) == 1;
    own.labels.resize(in.count());
    for (std::string& label : own.labels) {
      label = in.text();
      own.rows.push_back(static_cast<uint32_t>(in.whole(rows)));
    }
  }
  for (size_t left = in.count(); left > 0; --left) {
    ColumnKind& kind = times[in.whole(columns - 1)];
    kind = static_cast<ColumnKind>(in.whole(UINT8_MAX));
    expect(is_time(kind), "a column is of an unknown kind");
  }
  for (size_t left = in.count(); left > 0; --left) {
    const Chunk chunk = read_chunk(in, *this);
    expect(chunks.empty() || chunks.back().column < chunk.column, "columns are out of order");
    chunks.push_back(chunk);
  }
}

void Slab::write_header(Outbox& out, const Filter& keeps_levels) const {
  out.fixed(place);
  for (const size_t field : {rows, columns, entries}) out.whole(field);
  out.whole(
      std::ranges::count_if(levels, [&](const auto& each) { return keeps_levels(each.first); }));
  for (const auto& [column, own] : levels) {
    if (!keeps_levels(column)) continue;
    out.whole(column);
    out.whole(own.is_text ? 1 : 0);
    out.whole(own.labels.size());
    for (size_t level = 0; level < own.labels.size(); ++level) {
      out.text(own.labels[level]);
      out.whole(own.rows[level]);
    }
  }
  out.whole(times.size());
  for (const auto& [column, kind] : times) {
    out.whole(column);
    out.whole(static_cast<size_t>(kind));
  }
}

void Slab::write(Outbox& out, const Filter& keeps_levels, const Filter& keeps_values) const {
  write_header(out, keeps_levels);
  out.whole(std::ranges::count_if(chunks, keeps_values, &Chunk::column));
  for (const Chunk& chunk : chunks) {
    if (keeps_values(chunk.column)) chunk.write(out);
  }
}

}  // namespace weald::cluster
