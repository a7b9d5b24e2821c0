#include "cluster/cluster_splits.h"

#include <cmath>

namespace weald::cluster {

void write_split(Outbox& out, const Frame& frame, Cut cut, const RankSplit& split,
                 const uint32_t* levels) {
  out.fixed(split.feature);
  out.fixed(split.missing);
  out.fixed(split.gain);
  if (frame.column(split.feature).categorical) {
    out.whole(split.left);
    out.whole(split.right);
    for (const uint32_t level : std::span(levels, split.left + split.right)) out.whole(level);
  } else if (cut == Cut::kThreshold) {
    out.fixed(split.drawn);
  } else {
    out.whole(split.left);
    out.whole(split.right == kNoRank ? 0 : split.right - split.left);
  }
}

RankSplit read_split(Inbox& in, const Frame& frame, Cut cut, std::vector<uint32_t>& levels) {
  RankSplit split;
  split.feature = in.fixed<uint32_t>();
  split.missing = static_cast<Side>(in.whole(static_cast<uint64_t>(Side::kUnseen)));
  split.gain = in.fixed<double>();
  expect(split.feature < frame.columns() && split.gain >= 0 && std::isfinite(split.gain),
         "a split is out of range");
  const FrameColumn& column = frame.column(split.feature);
  const auto rank = [&](uint32_t from) {
    const auto found = static_cast<uint32_t>(from + in.whole(column.distinct));
    expect(found < column.distinct, "a split names a rank that its column lacks");
    return found;
  };
  if (column.categorical) {
    split.left = static_cast<uint32_t>(in.whole(column.distinct));
    split.right = static_cast<uint32_t>(in.whole(column.distinct - split.left));
    for (size_t i = 0; i < split.left + split.right; ++i) levels.push_back(rank(0));
  } else if (cut == Cut::kThreshold) {
    split.drawn = in.fixed<double>();
    expect(!std::isnan(split.drawn), "a threshold is no number");
  } else {
    split.left = rank(0);
    split.right = rank(split.left);
    if (split.right == split.left) split.right = kNoRank;
  }
  return split;
}

}  // namespace weald::cluster
