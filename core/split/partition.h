// Applies the best cut to a node's rows: first a bit for each row, then a stable partition.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "split/sorted_search.h"
#include "split/split.h"

WEALD_KERNELS_BEGIN

class Partitioner {
 public:
  size_t left_rows() const { return left_rows_; }

  RankSplit mark_numeric(const SearchContext& context) {
    const BestCut& best = context.best;
    const FrameColumn& column = context.frame.column(best.candidate.feature);
    const uint32_t bump = key_bump(column, best.candidate);
    // Missing against present is always stored with the missing rows on the right.
    const bool missing_left = best.candidate.missing_left() && best.cut >= bump;
    const uint32_t cut =
        best.cut >= bump ? std::min(best.cut - bump, column.distinct - 1) : column.distinct - 1;
    const RankView ranks = context.node.ranks(context.frame, best.candidate.feature);
    const auto absent_left = splat<Ints>(missing_left ? -1 : 0);
    const uint32_t missing = column.missing;
    Words lower{};
    Words upper = splat<Words>(kNoRank);
    Ints any_absent{};
    mark(context.node, [&](const uint32_t* rows, Ints inside) {
      const Words rank =
          gather<Words>([&](size_t lane) { return ranks.unmasked(rows[lane]); }) & ranks.mask;
      const Ints absent = (rank == missing) & inside;
      const Ints low = (rank <= cut) & inside;
      lower = larger(lower, rank & as<Words>(low));
      upper = smaller(upper, rank | as<Words>(low | absent | ~inside));
      any_absent |= absent;
      return low | (absent & absent_left);
    });
    const Side side = missing_left ? Side::kLeft : Side::kRight;
    return {.feature = best.candidate.feature,
            .left = largest(lower),
            .right = smallest(upper),
            .missing = mask_bits(any_absent) == 0 ? Side::kUnseen : side,
            .gain = 0};
  }

  // The first best.cut of `levels` go left. Appends those of them that are not "missing" to `kept`.
  RankSplit mark_categorical(const SearchContext& context, std::span<const uint32_t> levels,
                             std::vector<uint32_t>& kept) {
    const uint32_t feature = context.best.candidate.feature;
    const FrameColumn& column = context.frame.column(feature);
    const RankView ranks = context.node.ranks(context.frame, feature);
    const uint32_t cut = context.best.cut;
    RankSplit split{.feature = feature,
                    .left = cut,
                    .right = static_cast<uint32_t>(levels.size()) - cut,
                    .missing = Side::kUnseen,
                    .gain = 0};
    int32_t* goes_left = goes_left_.reserve_zeroed(column.top_rank() + 1);
    for (size_t i = 0; i < levels.size(); ++i) {
      goes_left[levels[i]] = -static_cast<int32_t>(i < cut);
      if (levels[i] == column.missing) {
        split.missing = i < cut ? Side::kLeft : Side::kRight;
        --(i < cut ? split.left : split.right);
      } else {
        kept.push_back(levels[i]);
      }
    }
    mark(context.node, [&](const uint32_t* rows, Ints inside) {
      return gather<Ints>([&](size_t lane) { return goes_left[ranks[rows[lane]]]; }) & inside;
    });
    return split;
  }

  // One child closes up in place, and the other moves to `moved`, which must not overlap the node.
  void divide(NodeRows node, bool left_stays, NodeRows moved) const {
    const uint32_t flip = left_stays ? 0 : kAllLanes;
    const uint8_t* marks = marks_.data();
    size_t stayed = 0;
    for (size_t i = 0; i < node.size; i += kWords) {
      const uint32_t stay = marks[i / kWords] ^ flip;
      const auto rows = load<Words>(node.rows + i);
      const auto counts = load<Words>(node.counts + i);
      store(moved.rows + (i - stayed), compress(rows, stay ^ kAllLanes));
      store(moved.counts + (i - stayed), compress(counts, stay ^ kAllLanes));
      store(node.rows + stayed, compress(rows, stay));
      store(node.counts + stayed, compress(counts, stay));
      stayed += std::popcount(stay);
    }
    store(moved.rows + moved.size, Words{});
  }

 private:
  static constexpr uint32_t kAllLanes = (1U << kWords) - 1;

  template <class GoesLeft>
  WEALD_INLINE void mark(NodeRows node, const GoesLeft& goes_left) {
    uint8_t* __restrict marks = marks_.reserve((node.size / kWords) + 1);
    size_t count = 0;
    for (size_t i = 0; i < node.size; i += kWords) {
      const Ints inside = lane_numbers<Ints>() < static_cast<int32_t>(node.size - i);
      const uint32_t bits = mask_bits(goes_left(node.rows + i, inside));
      marks[i / kWords] = static_cast<uint8_t>(bits);
      count += std::popcount(bits);
    }
    left_rows_ = count;
  }

  Buffer<uint8_t> marks_;      // a bit for each row, kWords to a byte
  Buffer<int32_t> goes_left_;  // by level; stale for levels that are not in the node
  size_t left_rows_ = 0;
};

WEALD_KERNELS_END
