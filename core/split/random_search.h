// The search of extra trees on a dense frame: one random cut of each numeric candidate. A candidate
// becomes a strip of two buckets, and the bucketed search scores the edge between them.
#pragma once

#include <span>
#include <vector>

#include "split/bucket_search.h"
#include "split/random_cut.h"

WEALD_KERNELS_BEGIN

// `ranks` are unmasked, and need a vector of padding.
inline RandomCut cut_at_random(const FrameColumn& column, RandomKey key, uint32_t* ranks,
                               size_t size, uint8_t* sides) {
  store(ranks + size, splat<Words>(ranks[0]));
  Words low = splat<Words>(kNoRank);
  Words high{};
  Words absent{};
  for (size_t i = 0; i < size; i += kWords) {
    const Words rank = load<Words>(ranks + i) & column.mask;
    store(ranks + i, rank);
    const auto missing = as<Words>(rank == column.missing);
    low = smaller(low, rank);
    high = larger(high, rank & ~missing);
    absent |= missing;
  }
  const RandomCut cut(column, key, smallest(low), largest(high), mask_bits(absent) != 0,
                      {ranks, size});
  const uint32_t also_left = cut.missing_left ? column.missing : kNoRank;
  for (size_t i = 0; i < size; i += kWords) {
    const Words rank = load<Words>(ranks + i);
    store_low_bytes(sides + i, as<Words>((rank > cut.rank) & (rank != also_left)) & 1);
  }
  return cut;
}

template <template <bool> class Criterion, class Sums>
void search_random_cuts(SearchContext& context, std::span<const Candidate> candidates,
                        BucketScratch& scratch) {
  const NodeRows node = context.node;
  const size_t stride = node.size + kVectorBytes;
  uint32_t* ranks = scratch.keys.reserve(kLanes * stride);
  uint8_t* sides = scratch.levels[0].buckets.reserve(kLanes * stride);
  BucketSearch<Criterion, Sums> search(context, scratch);
  for (size_t first = 0; first < candidates.size(); first += kLanes) {
    context.job.throw_if_cancelled();
    const auto lanes = candidates.subspan(first, std::min(kLanes, candidates.size() - first));
    std::array<RankView, kLanes> views{};
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      views[lane] = node.ranks(context.frame, lanes[lane].feature);
    read_lanes(lanes.size(), node, ranks, stride,
               [=](size_t lane, size_t row) { return views[lane].unmasked(row); });
    std::array<Strip, kLanes> strips;
    std::array<double, kLanes> thresholds{};
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      const uint32_t feature = lanes[lane].feature;
      const FrameColumn& column = context.frame.column(feature);
      const RandomCut cut =
          cut_at_random(column, RandomCut::key_for(context.key, feature), ranks + (lane * stride),
                        node.size, sides + (lane * stride));
      const Candidate candidate{feature, lanes[lane].order + (cut.missing_left ? 1 : 0)};
      strips[lane] = {.candidate = candidate,
                      .buckets = sides + (lane * stride),
                      .first_key = cut.rank + key_bump(column, candidate),
                      .bucket_count = 2,
                      .shift = 0};
      thresholds[lane] = cut.threshold;
    }
    search.score_edges({strips.data(), lanes.size()});
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      if (context.best.candidate.order == strips[lane].candidate.order)
        context.best.drawn = thresholds[lane];
    }
  }
}

WEALD_KERNELS_END
