// Sums rows' cells into histograms: the part of boosting that a device can take over.
#pragma once

#include <memory>
#include <span>

#include "boost/binned_rows.h"
#include "boost/crew.h"

namespace weald {

struct HistogramRequest {
  std::span<const uint32_t> rows;
  int64_t* histogram;
};

class HistogramBuilder {
 public:
  virtual ~HistogramBuilder() = default;

  // Whether several threads may each call build with a crew of one.
  virtual bool is_reentrant() const = 0;
  // Rows x lanes. They stay as they are until the next call.
  virtual void start_round(const int64_t* row_cells) = 0;
  // The columns that are wanted and not listed, ascending.
  virtual void start_tree(std::span<const uint32_t> columns) = 0;
  // Sets each histogram's total, and the bins of those columns and of all listed ones. Omitted bins
  // get zero.
  virtual void build(std::span<const HistogramRequest> requests, Crew& crew) = 0;
};

std::unique_ptr<HistogramBuilder> cpu_histograms(const BinnedRows& binned, size_t lanes);
std::unique_ptr<HistogramBuilder> gpu_histograms(const BinnedRows& binned, size_t lanes);

}  // namespace weald
