// What the CUDA library does for boosting. All pointers are the host's. Each function returns null,
// or a message.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weald::gpu {

// As BinnedRows. It is copied to the GPU once.
struct BinnedTable {
  size_t rows;
  size_t lanes;
  size_t cells;          // in a histogram
  const uint8_t* bytes;  // a row's bin in a column is at row * row_step + the column's offset
  size_t byte_count;
  size_t row_step;
  const size_t* list_starts;  // null if no column is listed
  const uint32_t* list_cells;
};

struct ByteColumn {
  size_t offset;
  size_t first_cell;
};

struct WantedHistogram {
  const uint32_t* rows;
  size_t size;
  int64_t* histogram;
};

class Histograms;

// The calls are those of HistogramBuilder.
struct HistogramApi {
  static constexpr const char* kName = "weald_cuda_histograms";
  static constexpr uint32_t kVersion = 1;

  uint32_t version;
  const char* (*create)(const BinnedTable* table, Histograms** made);
  const char* (*start_round)(Histograms* histograms, const int64_t* row_cells);
  const char* (*start_tree)(Histograms* histograms, const ByteColumn* columns, size_t count);
  const char* (*build)(Histograms* histograms, const WantedHistogram* wanted, size_t count);
  const char* (*drop)(Histograms* histograms);
};

}  // namespace weald::gpu
