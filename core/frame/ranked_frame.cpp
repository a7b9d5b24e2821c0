// How a Frame takes in columns that were ranked elsewhere.
#include <algorithm>

#include "frame/frame.h"

namespace weald {

Frame::Frame(size_t rows, Schema schema, std::vector<FrameColumn> ranked, const RankReader& read,
             Job& job)
    : rows_(rows), most_bins_(0), schema_(std::move(schema)), columns_(std::move(ranked)) {
  for (const FrameColumn& column : columns_.items()) {
    top_rank_ = std::max(top_rank_, column.top_rank());
    any_missing_ |= column.any_missing();
  }
  if (!read) return;
  buckets_.reserve(rows_ * columns());
  arenas_.resize(1);
  Buffer<uint32_t> ranks(rows_);
  for (size_t feature = 0; feature < columns(); ++feature) {
    job.throw_if_cancelled();
    read(feature, ranks.data());
    store_ranks(feature, ranks.data(), arenas_[0]);
  }
  lay_out_by_row(job);
}

}  // namespace weald
