// The search of small nodes. Each vector lane takes one candidate: a sorting network orders all the
// lanes' rows at once, and one sweep then scores every cut.
//
// A word is a row's key, shifted up a byte, above the row's position.
#pragma once

#include <array>
#include <span>

#include "frame/frame.h"
#include "split/sums.h"
#include "support/job.h"
#include "support/sorting_network.h"

WEALD_KERNELS_BEGIN

inline constexpr uint32_t kSortKeys = kSortPadding >> 8;  // keys must be below this

// What one search of a node reads and writes.
struct SearchContext {
  const Frame& frame;
  const Job& job;
  const NodeCells& cells;
  NodeRows node;
  RandomKey key;
  bool random_cuts;
  BestCut best;
  Verdict verdict = Verdict::kPassed;  // on the last candidate that did not pass
};

struct SortScratch {
  Buffer<uint32_t> words{(kMostSorted + 8) * kWords};
  Buffer<double> edges;
  Buffer<int64_t> class_weights;
  Buffer<int64_t> tally_steps{kSortRows * kLanes};

  WEALD_INLINE Words* rows() { return reinterpret_cast<Words*>(words.data()); }
};

// Turns ranks into keys, as BestCut defines them. Where `bump` is zero, `missing` must be kNoRank.
template <class V>
WEALD_INLINE V keys_of(V ranks, V missing, V bump) {
  return ranks == missing ? V{} : ranks + bump;
}
WEALD_INLINE uint32_t moved_rank(const FrameColumn& column, Candidate candidate) {
  return candidate.missing_left() ? column.missing : kNoRank;
}
WEALD_INLINE uint32_t key_bump(const FrameColumn& column, Candidate candidate) {
  return candidate.missing_left() ? 1U << column.shift : 0;
}

WEALD_INLINE size_t position_in(const uint32_t* word) {
  return *reinterpret_cast<const uint8_t*>(word);
}

// Sweeps kLanes sorted lanes. advance(words, step) adds each lane's next row, and returns the gain
// of cutting after it, or NaN if that cut is not allowed.
template <class Advance>
WEALD_INLINE LaneBest sweep(const uint32_t* words, size_t size, const Advance& advance) {
  LaneBest best;
  Reals step{};
  for (size_t i = 1; i < size; ++i, words += kWords, step += 1) {
    const HalfInts same_key = (load<HalfInts>(words) ^ load<HalfInts>(words + kWords)) >> 8 == 0;
    best.consider(spoil(advance(words, step), widen(same_key)), step);
  }
  return best;
}

WEALD_INLINE uint32_t key_at(const uint32_t* words, const LaneBest& best, size_t lane) {
  return words[(static_cast<size_t>(static_cast<int>(best.step[lane])) * kWords) + lane] >> 8;
}

// Scores each cut from the sums of all channels.
template <template <bool> class Criterion, class Sums>
struct EdgeSweeper {
  static constexpr bool kOne = Sums::kOne;

  WEALD_INLINE static LaneBest run(const NodeCells& cells, const uint32_t* words, Reals directions,
                                   SortScratch& scratch) {
    const Sums sums(cells);
    const Criterion<kOne> criterion(cells);
    const bool limited = cells.limited();
    const size_t channels = kOne ? 1 : cells.channels;
    Edge<Reals, kOne> edge(kOne ? nullptr : scratch.edges.reserve(channels * 2 * kLanes), channels);
    return sweep(words, cells.size, [&](const uint32_t* row, Reals step) {
      sums.add_rows([&](size_t lane) { return position_in(row + lane); }, edge);
      criterion.score(edge);
      return limited ? spoil(edge.gain, barred(cells, edge, step + 1, directions)) : edge.gain;
    });
  }
};

// Scores each cut from a running tally, at a cost that does not grow with the number of classes.
template <template <bool> class Criterion>
struct TallySweeper {
  WEALD_INLINE static LaneBest run(const NodeCells& cells, const uint32_t* words,
                                   Reals /*directions*/, SortScratch& scratch) {
    const typename Criterion<false>::Tally criterion(cells);
    const int64_t* weights = cells.weights.data();
    const uint32_t* slots = cells.slots.data();
    int64_t* __restrict left = scratch.class_weights.reserve(cells.channels * kLanes);
    int64_t* __restrict steps = scratch.tally_steps.data();
    for (size_t c = 0; c < cells.channels; ++c) store(left + (c * kLanes), Longs{});
    for (size_t i = 0, last = cells.size - 1; i < last; ++i) {
      WEALD_UNROLL
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const size_t row = position_in(words + (i * kWords) + lane);
        const size_t channel = slots[row];
        const int64_t before = left[(channel * kLanes) + lane];
        const int64_t after = left[(channel * kLanes) + lane] = before + weights[row];
        steps[(i * kLanes) + lane] = criterion.step(before, after, channel);
      }
    }
    const bool limited = cells.limited();
    const Cell* pairs = cells.pairs.data();
    Longs tally = splat<Longs>(criterion.start());
    Reals weight{};
    Reals overlap{};  // the sum, over classes, of the left child's weight times the node's
    return sweep(words, cells.size, [&](const uint32_t* row, Reals step) {
      add_pairs(pairs, [&](size_t lane) { return position_in(row + lane); }, weight, overlap);
      tally += load<Longs>(steps);
      steps += kLanes;
      const Reals gain = criterion.gain(to_reals(tally), weight, overlap);
      return limited ? spoil(gain, size_margin(cells, weight, step + 1) < 0) : gain;
    });
  }
};

// Fills `rows` with the words of up to kCount candidates. Spare lanes repeat the last candidate.
// Without `positions`, the low bytes are zero.
template <size_t kCount>
WEALD_INLINE void gather_words(const SearchContext& context, std::span<const Candidate> candidates,
                               bool positions, Words* rows) {
  const auto candidate = [&](size_t lane) {
    return candidates[std::min(lane % kCount, candidates.size() - 1)];
  };
  const auto column = [&](size_t lane) -> const FrameColumn& {
    return context.frame.column(candidate(lane).feature);
  };
  const uint8_t* ranks[kCount];
  WEALD_UNROLL
  for (size_t lane = 0; lane < kCount; ++lane)
    ranks[lane] = context.node.store->by_row + column(lane).offset;
  const auto masks = gather<Words>([&](size_t lane) { return column(lane).mask; });
  const size_t step = context.frame.row_step();
  const NodeRows node = context.node;
  Words position{};
  for (size_t i = 0; i < node.size; ++i, position += static_cast<uint32_t>(positions)) {
    const size_t offset = node.rows[i] * step;
    const auto read = [&](size_t lane) { return load<uint32_t>(ranks[lane % kCount] + offset); };
    rows[i] = ((gather<Words>(read) & masks) << 8) | position;
  }
  if (!context.frame.any_missing()) return;
  const auto missing = gather<Words>([&](size_t l) { return moved_rank(column(l), candidate(l)); });
  const auto bump = gather<Words>([&](size_t l) { return key_bump(column(l), candidate(l)); });
  for (size_t i = 0; i < node.size; ++i) {
    rows[i] = (keys_of(rows[i] >> 8, missing, bump) << 8) | (rows[i] & 0xff);
  }
}

[[gnu::noinline]] inline void gather_candidates(const SearchContext& context,
                                                std::span<const Candidate> candidates,
                                                bool positions, Words* rows) {
  if (candidates.size() <= kLanes) {
    gather_words<kLanes>(context, candidates, positions, rows);
  } else {
    gather_words<kWords>(context, candidates, positions, rows);
  }
}

inline void sort_candidates(const SearchContext& context, std::span<const Candidate> candidates,
                            Words* rows) {
  gather_candidates(context, candidates, true, rows);
  sort_lanes(rows, context.node.size);
}

template <class Sweeper>
void search_sorted(SearchContext& context, std::span<const Candidate> candidates,
                   SortScratch& scratch) {
  for (size_t first = 0; first < candidates.size(); first += kLanes) {
    const size_t remaining = candidates.size() - first;
    if (first % kWords == 0) {
      sort_candidates(context, candidates.subspan(first, std::min(kWords, remaining)),
                      scratch.rows());
    }
    const uint32_t* words = scratch.words.data() + (first % kWords);
    const size_t last = remaining - 1;
    const Reals directions = lane_directions(context.cells, kLanes, [&](size_t lane) {
      return candidates[first + std::min(lane, last)].feature;
    });
    const LaneBest found = Sweeper::run(context.cells, words, directions, scratch);
    // Candidates come in the order drawn, so only the first best lane can win, and only outright.
    const double gain = largest(found.gain);
    if (gain > context.best.gain) {
      const size_t lane = std::countr_zero(mask_bits(found.gain == gain));
      context.best = {
          .gain = gain, .candidate = candidates[first + lane], .cut = key_at(words, found, lane)};
    }
  }
}

WEALD_KERNELS_END
