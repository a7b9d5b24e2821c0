// Lists a small node of sparse data from its rows. Nearly all predictors are constant there, so
// walking the random order would be slow; instead the order is inverted for those that the rows
// hold.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "sampling/feature_order.h"
#include "sampling/node_rows.h"
#include "split/rank_list.h"

WEALD_KERNELS_BEGIN

class RowLister {
 public:
  // Calls visit(feature, place, list) for each predictor that varies in the node, in the node's
  // order, until it has returned true `wanted` times or `end_place` is reached. The lists last
  // until the next call.
  template <class Visit>
  void for_each(const Frame& frame, const RunColumns& runs, NodeRows node,
                const FeatureOrder& order, size_t wanted, uint32_t end_place, const Visit& visit) {
    const size_t size = find_places(runs, node, order.inverse());
    RankEntry* entries = entries_.reserve(size);
    // Only a window of the order is sorted, sized to hold about as many predictors as are wanted.
    const uint32_t positions = FeatureOrder::positions(runs.columns.size());
    const size_t held = std::max<size_t>(1, std::min(size / 2, runs.columns.size()));
    uint64_t width = (uint64_t{positions} * std::min(wanted + 4, held) / held) + 1;
    end_place = std::min(end_place, positions);
    for (uint64_t start = 0, found = 0; start < end_place && wanted > 0;
         start += width, width = next_width(start, found, wanted)) {
      const std::span<const Held> window =
          sort_window(size, static_cast<uint32_t>(start),
                      static_cast<uint32_t>(std::min<uint64_t>(width, end_place - start)));
      for (const Held& each : window) {
        __builtin_prefetch(&frame.column(each.feature).missing);
        __builtin_prefetch(&runs.columns[each.feature]);
      }
      for (size_t first = 0, end = 0; first < window.size() && wanted > 0; first = end) {
        const auto place = static_cast<uint32_t>(window[first].key >> 32);
        RankEntry* own = entries;
        for (; end < window.size() && window[end].key >> 32 == place; ++end) {
          *entries++ = {window[end].item, static_cast<uint32_t>(window[end].key)};
        }
        const uint32_t feature = window[first].feature;
        const RankList list{.entries = {own, entries}, .implicit = runs.columns[feature].implicit};
        if (!list.varies(node.size) || !visit(feature, place, list)) continue;
        --wanted;
        ++found;
      }
    }
  }

 private:
  struct Held {
    uint64_t key;  // the predictor's place in the order, above the rank
    uint32_t item;
    uint32_t feature;
  };

  static uint64_t next_width(uint64_t covered, uint64_t found, uint64_t wanted) {
    return (covered * (wanted + 4) / (found + 1)) + 1;
  }

  size_t find_places(const RunColumns& runs, NodeRows node, const FeatureOrder::Inverse& inverse) {
    size_t size = 0;
    for (size_t i = 0; i < node.size; ++i) size += runs.row(node.rows[i]).size();
    uint32_t* places = places_.reserve(size + kWords);
    starts_.resize(node.size + 1);
    rows_.resize(node.size);
    for (size_t i = 0; i < node.size; ++i) {
      const std::span<const RankEntry> row = runs.row(node.rows[i]);
      const std::span<const RankEntry> ahead = runs.row(node.rows[std::min(i + 2, node.size - 1)]);
      for (size_t j = 0; j < std::min<size_t>(ahead.size(), 128); j += 8)
        __builtin_prefetch(ahead.data() + j);
      rows_[i] = row.data();
      starts_[i + 1] = starts_[i] + row.size();
      for (size_t j = 0; j < row.size(); j += kWords) {
        const Words features =
            in_order(low_words(load<Reals>(row.data() + j), load<Reals>(row.data() + j + kLanes)));
        store(places + starts_[i] + j, inverse.place_of(features));
      }
    }
    store(places + size, splat<Words>(UINT32_MAX));
    return size;
  }

  std::span<const Held> sort_window(size_t size, uint32_t start, uint32_t width) {
    uint32_t* hits = hits_.reserve(size + kWords);
    size_t count = 0;
    for (uint32_t i = 0; i < size; i += kWords) {
      const uint32_t bits = mask_bits(load<Words>(&places_[i]) - start < width);
      store(hits + count, compress(lane_numbers<Words>() + i, bits));
      count += std::popcount(bits);
    }
    // Places are spread evenly, so one counting pass leaves only short stretches to sort.
    const int shift = std::max(
        0, static_cast<int>(std::bit_width(width)) - static_cast<int>(std::bit_width(count)));
    slots_.assign((width >> shift) + 2, 0);
    for (size_t i = 0; i < count; ++i) ++slots_[((places_[hits[i]] - start) >> shift) + 1];
    for (size_t slot = 1; slot < slots_.size(); ++slot) slots_[slot] += slots_[slot - 1];
    Held* held = held_.reserve(count);
    for (uint32_t i = 0, item = 0; i < count; ++i) {
      while (starts_[item + 1] <= hits[i]) ++item;
      const RankEntry entry = rows_[item][hits[i] - starts_[item]];
      const uint32_t place = places_[hits[i]];
      held[slots_[(place - start) >> shift]++] = {
          .key = (uint64_t{place} << 32) | entry.rank, .item = item, .feature = entry.index};
    }
    for (size_t slot = 0, first = 0; first < count; first = slots_[slot++]) {
      if (slots_[slot] > first + 1)
        std::ranges::sort(held + first, held + slots_[slot], {}, &Held::key);
    }
    return {held, count};
  }

  std::vector<size_t> starts_;  // of each row's entries in `places_`
  std::vector<const RankEntry*> rows_;
  Buffer<uint32_t> places_;
  Buffer<uint32_t> hits_;
  std::vector<uint32_t> slots_;
  Buffer<Held> held_;
  Buffer<RankEntry> entries_;
};

WEALD_KERNELS_END
