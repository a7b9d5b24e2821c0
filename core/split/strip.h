// A strip is one candidate's rows, or those in a range of its keys, each with a one-byte bucket.
#pragma once

#include <bit>

#include "split/sorted_search.h"

WEALD_KERNELS_BEGIN

struct Strip {
  Candidate candidate;
  const uint8_t* buckets;  // for each row: (key - first_key) >> shift
  uint32_t first_key;
  uint32_t bucket_count;
  int shift;

  WEALD_INLINE uint32_t last_key_of(uint32_t bucket) const {
    return static_cast<uint32_t>(
        std::min<uint64_t>(first_key + ((bucket + uint64_t{1}) << shift) - 1, UINT32_MAX));
  }
};

struct KeySpan {
  uint32_t first;
  uint32_t last;
};

// Sets out[lane * stride + i] to read(lane, rows[i]). Going row by row fetches each row only once.
template <size_t kCount = kLanes, class T, class Read>
WEALD_INLINE void read_lanes(size_t count, NodeRows node, T* __restrict out, size_t stride,
                             const Read& read) {
  if constexpr (kCount > 1) {
    if (count < kCount) return read_lanes<kCount - 1>(count, node, out, stride, read);
  }
  for (size_t i = 0; i < node.size; i += 2) {
    WEALD_UNROLL
    for (size_t j = i; j < i + 2; ++j) {
      const size_t row = node.rows[j];
      WEALD_UNROLL
      for (size_t lane = 0; lane < kCount; ++lane) out[(lane * stride) + j] = read(lane, row);
    }
  }
}

// Turns a candidate's unmasked ranks into keys.
inline KeySpan make_keys(const FrameColumn& column, Candidate candidate, uint32_t* keys,
                         size_t size) {
  const uint32_t mask = column.mask;
  store(keys + size, splat<Words>(keys[0]));
  const auto missing = splat<Words>(moved_rank(column, candidate));
  const auto bump = splat<Words>(key_bump(column, candidate));
  Words low = splat<Words>(UINT32_MAX);
  Words high{};
  for (size_t i = 0; i < size; i += kWords) {
    const Words key = keys_of(load<Words>(keys + i) & mask, missing, bump);
    store(keys + i, key);
    low = smaller(low, key);
    high = larger(high, key);
  }
  return {.first = smallest(low), .last = largest(high)};
}

// Spreads keys over at most 2^bits buckets, or twice that if each key then has its own.
inline Strip bucket_keys(Candidate candidate, const uint32_t* keys, size_t size, KeySpan span,
                         int bits, uint8_t* buckets) {
  const int width = static_cast<int>(std::bit_width(span.last - span.first));
  const int shift = width <= std::min(bits + 1, 8) ? 0 : width - bits;
  for (size_t i = 0; i < size; i += kWords) {
    store_low_bytes(buckets + i, (load<Words>(keys + i) - span.first) >> shift);
  }
  return {.candidate = candidate,
          .buckets = buckets,
          .first_key = span.first,
          .bucket_count = ((span.last - span.first) >> shift) + 1,
          .shift = shift};
}

// Turns a candidate's buckets, as the frame has them, into at most 2^bits, or twice that if each
// key then has its own.
inline Strip merge_buckets(const FrameColumn& column, Candidate candidate, size_t size, int bits,
                           uint8_t* buckets) {
  const auto last = static_cast<uint8_t>(column.top_rank() >> column.shift);
  const int width = static_cast<int>(std::bit_width(last));
  const int merged = column.shift == 0 && width <= bits + 1 ? 0 : std::max(0, width - bits);
  const auto low_bits = static_cast<uint8_t>(0xff >> merged);
  for (size_t i = 0; (candidate.missing_left() || merged > 0) && i < size; i += kVectorBytes) {
    auto bucket = load<Bytes>(buckets + i);
    if (candidate.missing_left())
      bucket = keys_of(bucket, splat<Bytes>(last), splat<Bytes>(uint8_t{1}));
    store(buckets + i, as<Bytes>(as<Words>(bucket) >> merged) & low_bits);
  }
  return {.candidate = candidate,
          .buckets = buckets,
          .first_key = 0,
          .bucket_count = (uint32_t{last} >> merged) + 1,
          .shift = column.shift + merged};
}

// Makes the strips of up to kLanes candidates. `keys` and `buckets` have `stride` entries for each.
// Large nodes take the frame's own buckets, which are a quarter the size of ranks to read.
inline void read_strips(const SearchContext& context, std::span<const Candidate> candidates,
                        int bits, size_t stride, Buffer<uint32_t>& key_memory, uint8_t* buckets,
                        Strip* strips) {
  const NodeRows node = context.node;
  const auto column = [&](size_t lane) -> const FrameColumn& {
    return context.frame.column(candidates[std::min(lane, candidates.size() - 1)].feature);
  };
  const uint8_t* by_row = node.store->by_row;
  std::array<const uint8_t*, kLanes> sources{};
  for (size_t lane = 0; lane < kLanes; ++lane) {
    sources[lane] = by_row != nullptr ? by_row + column(lane).offset : column(lane).buckets;
  }
  if (by_row == nullptr) {
    read_lanes(candidates.size(), node, buckets, stride,
               [=](size_t lane, size_t row) { return sources[lane][row]; });
    for (size_t lane = 0; lane < candidates.size(); ++lane) {
      strips[lane] =
          merge_buckets(column(lane), candidates[lane], node.size, bits, buckets + (lane * stride));
    }
    return;
  }
  uint32_t* keys = key_memory.reserve(kLanes * stride);
  const size_t step = context.frame.row_step();
  read_lanes(candidates.size(), node, keys, stride,
             [=](size_t lane, size_t row) { return load<uint32_t>(sources[lane] + (row * step)); });
  for (size_t lane = 0; lane < candidates.size(); ++lane, keys += stride) {
    const KeySpan span = make_keys(column(lane), candidates[lane], keys, node.size);
    strips[lane] =
        bucket_keys(candidates[lane], keys, node.size, span, bits, buckets + (lane * stride));
  }
}

// Lists the positions whose bucket is from `first` to `last`. Writes up to kVectorBytes + 2 more.
inline size_t select_rows(const uint8_t* buckets, size_t size, uint8_t first, uint8_t last,
                          uint32_t* __restrict out) {
  size_t count = 0;
  for (uint32_t i = 0; i < size; i += kVectorBytes) {
    const auto inside = load<Bytes>(buckets + i) - first <= static_cast<uint8_t>(last - first);
    uint32_t bits = mask_bits(as<Bytes>(inside));
    const size_t end = count + std::popcount(bits);
    // Most vectors hold few hits. Writing two regardless saves a branch that cannot be predicted.
    do {
      WEALD_UNROLL
      for (int j = 0; j < 2; ++j, bits &= bits - 1) out[count++] = i + std::countr_zero(bits);
    } while (bits != 0);
    count = end;
  }
  while (count > 0 && out[count - 1] >= size) --count;
  return count;
}

WEALD_KERNELS_END
