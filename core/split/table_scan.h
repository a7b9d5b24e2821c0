// Scores cuts of a LevelTable. Here each vector lane takes one cut.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

#include "split/edge.h"
#include "split/left_classes.h"
#include "split/level_keys.h"
#include "split/level_table.h"
#include "support/job.h"

WEALD_KERNELS_BEGIN

// Step s sends left the first s levels of `order`, or else subset_at(s) of them. Steps `first` to
// `last` are to be scored.
struct TableCuts {
  std::span<const uint32_t> order;  // positions in the table
  size_t first;
  size_t last;
  bool subsets;
  double direction;  // of the predictor's monotone constraint
};

struct BestStep {
  double gain = kNoGain;
  size_t step = 0;
};

class TableScan {
 public:
  template <template <bool> class Criterion, bool kOne>
  BestStep best(const NodeCells& cells, const LevelTable& table, const TableCuts& cuts,
                const Job& job) {
    if constexpr (ScoresRows<Criterion>) {
      return sweep_rows<Criterion<kOne>>(cells, table, cuts, job);
    } else {
      return score_sums<Criterion<kOne>, kOne>(cells, table, cuts, job);
    }
  }

 private:
  template <class Criterion, bool kOne>
  WEALD_INLINE BestStep score_sums(const NodeCells& cells, const LevelTable& table,
                                   const TableCuts& cuts, const Job& job) {
    const size_t channels = kOne ? 1 : cells.channels;
    const size_t stride = cuts.last + kLanes;
    const size_t fields = kBeforeSums + (table.folded() ? 0 : channels);
    double* lefts = lefts_.reserve(fields * stride);
    if (table.folded()) left_classes_.begin(cells, table, cuts.order, cuts.subsets);
    for (size_t field = cells.least_rows > 1 ? kBeforeRows : kBeforeWeight; field < fields;
         ++field) {
      accumulate(
          table.field(kOne && field == kBeforeSums ? kBeforeSums + cells.channels - 1 : field),
          cuts, lefts + (field * stride));
    }
    const Criterion criterion(cells);
    Edge<Reals, kOne> edge(kOne ? nullptr : edges_.reserve(channels * 2 * kLanes), channels);
    LaneBest found;
    Reals step = lane_numbers<Reals>() + static_cast<double>(static_cast<int64_t>(cuts.first));
    for (size_t i = cuts.first - 1; i < cuts.last; i += kLanes, step += kLanes) {
      edge.weight = load<Reals>(lefts + (kBeforeWeight * stride) + i);
      if (table.folded()) [[unlikely]] {
        job.throw_if_cancelled();
        for (size_t lane = 0; lane < kLanes; ++lane) {
          const double* sums = left_classes_.at(std::min(i + lane + 1, cuts.last));
          for (size_t c = 0; c < channels; ++c)
            edge.sums[c][lane] = sums[cells.channels - channels + c];
        }
      } else {
        for (size_t c = 0; c < channels; ++c)
          edge.sums[c] = load<Reals>(lefts + ((kBeforeSums + c) * stride) + i);
      }
      criterion.score(edge);
      const Reals rows = cells.least_rows > 1 ? load<Reals>(lefts + i) : splat<Reals>(1.0);
      found.consider(spoil(edge.gain, barred(cells, edge, rows, splat<Reals>(cuts.direction))),
                     step);
    }
    const double gain = largest(found.gain);
    return {.gain = gain,
            .step = static_cast<size_t>(
                static_cast<int64_t>(smallest(found.gain == gain ? found.step : step)))};
  }

  // One field of the left child at each step, and then a vector of zeros.
  WEALD_INLINE static void accumulate(const double* own, const TableCuts& cuts,
                                      double* __restrict left) {
    const uint32_t* order = cuts.order.data();
    double sum = 0;
    for (size_t step = 1; cuts.subsets && step <= cuts.last; ++step) {
      const int place = std::countr_zero(step);
      left[step - 1] = sum +=
          ((subset_at(step) >> place) & 1) != 0 ? own[order[place]] : -own[order[place]];
    }
    for (size_t i = 0, end = cuts.subsets ? 0 : cuts.last; i < end; ++i)
      left[i] = sum += own[order[i]];
    store(left + cuts.last, Reals{});
  }

  // The rows of the implicit level are not listed, so the cuts before it are swept from the left,
  // and those after it from the right. Of cuts that gain nothing, the most even wins: where most
  // responses are equal none moves a median, and the lowest would peel off one row at a time.
  template <class Criterion>
  BestStep sweep_rows(const NodeCells& cells, const LevelTable& table, const TableCuts& cuts,
                      const Job& job) {
    BestStep best;
    double best_evenness = 0;
    const size_t levels = cuts.order.size();
    for (const bool from_left : {true, false}) {
      if (!from_left && table.implicit() == LevelTable::kNone) break;
      typename Criterion::Sweep sweep(cells, sweep_memory_);
      double weight = 0;
      double rows = 0;
      for (size_t taken = 1; taken < levels; ++taken) {
        const size_t step = from_left ? taken : levels - taken;
        const size_t level = cuts.order[from_left ? step - 1 : step];
        if (level == table.implicit()) break;
        table.for_each_item(level, [&](size_t item) {
          job.throw_if_cancelled();
          sweep.add(item);
          ++rows;
        });
        weight += table.field(kBeforeWeight)[level];
        if (step < cuts.first || step > cuts.last || size_margin(cells, weight, rows) < 0) continue;
        const auto [gain, own, other] = sweep.score();
        const double direction = from_left ? cuts.direction : -cuts.direction;
        if (direction != 0 && monotone_margin(cells.bounds, own, other, direction) < 0) continue;
        const double evenness = gain == 0 ? std::min(weight, cells.weight - weight) : 0;
        if (std::tie(gain, evenness, best.step) > std::tie(best.gain, best_evenness, step)) {
          best = {.gain = gain, .step = step};
          best_evenness = evenness;
        }
      }
    }
    return best;
  }

  Buffer<double> lefts_;
  Buffer<double> edges_;
  LeftClasses left_classes_;
  Buffer<uint8_t> sweep_memory_;
};

WEALD_KERNELS_END
