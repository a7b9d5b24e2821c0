#include "boost/gpu_histogram_api.h"
#include "boost/histograms.h"
#include "device/gpu_library.h"

namespace weald {
namespace {

gpu::BinnedTable describe(const BinnedRows& binned, size_t lanes) {
  const Frame& frame = binned.frame;
  size_t byte_count = 0;
  for (const uint32_t feature : binned.varying) {
    if (binned.columns[feature].listed) continue;
    byte_count = frame.column(feature).offset + ((frame.rows() - 1) * frame.row_step()) + 1;
  }
  return {.rows = frame.rows(),
          .lanes = lanes,
          .cells = binned.cells,
          .bytes = frame.by_row(),
          .byte_count = byte_count,
          .row_step = frame.row_step(),
          .list_starts = binned.list_starts.empty() ? nullptr : binned.list_starts.data(),
          .list_cells = binned.list_cells.data()};
}

class GpuHistograms : public HistogramBuilder {
 public:
  GpuHistograms(const BinnedRows& binned, size_t lanes)
      : binned_(binned), remote_(gpu::create(api_.create, describe(binned, lanes), api_.drop)) {}

  bool is_reentrant() const override { return false; }

  void start_round(const int64_t* row_cells) override {
    gpu::check(api_.start_round(remote_.get(), row_cells));
  }

  void start_tree(std::span<const uint32_t> columns) override {
    std::vector<gpu::ByteColumn> own;
    own.reserve(columns.size());
    for (const uint32_t feature : columns)
      own.push_back({.offset = binned_.frame.column(feature).offset,
                     .first_cell = binned_.columns[feature].first_cell});
    gpu::check(api_.start_tree(remote_.get(), own.data(), own.size()));
  }

  void build(std::span<const HistogramRequest> requests, Crew& /*crew*/) override {
    std::vector<gpu::WantedHistogram> wanted;
    for (const auto& [rows, histogram] : requests)
      wanted.push_back({.rows = rows.data(), .size = rows.size(), .histogram = histogram});
    gpu::check(api_.build(remote_.get(), wanted.data(), wanted.size()));
  }

 private:
  const BinnedRows& binned_;
  const gpu::HistogramApi& api_ = gpu::find_api<gpu::HistogramApi>();
  gpu::Handle<gpu::Histograms> remote_;
};

}  // namespace

std::unique_ptr<HistogramBuilder> gpu_histograms(const BinnedRows& binned, size_t lanes) {
  return std::make_unique<GpuHistograms>(binned, lanes);
}

}  // namespace weald
