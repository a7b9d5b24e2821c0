#include "boost/histograms.h"

#include <algorithm>

#include "boost/boost_kernels.h"

namespace weald {
namespace {

// A large node is cut by rows, and each piece but the first gets a histogram of its own to be added
// in. If those would cost more than they save, it is cut by columns.
class CpuHistograms : public HistogramBuilder {
 public:
  CpuHistograms(const BinnedRows& binned, size_t lanes) : binned_(binned), lanes_(lanes) {}

  bool is_reentrant() const override { return true; }
  void start_round(const int64_t* row_cells) override { row_cells_ = row_cells; }

  void start_tree(std::span<const uint32_t> columns) override {
    columns_ = columns;
    cells_ = binned_.cells - binned_.first_listed_cell;
    for (const uint32_t feature : columns) cells_ += binned_.columns[feature].bins;
    row_steps_ = (2 + columns.size() + (binned_.list_cells.size() / binned_.frame.rows())) *
                 (lanes_ + 2) / 4;
  }

  void build(std::span<const HistogramRequest> requests, Crew& crew) override {
    size_t steps = 1;
    for (const HistogramRequest& request : requests) steps += request.rows.size() * row_steps_;
    std::vector<HistogramTask> tasks;
    std::vector<std::pair<int64_t*, const int64_t*>> additions;
    for (const HistogramRequest& request : requests) {
      const size_t own = request.rows.size() * row_steps_;
      const size_t parts = std::max<size_t>(1, ((crew.parts(steps / 2) * own) + steps - 1) / steps);
      const size_t pieces = std::clamp<size_t>(own / (4 * (cells_ + 1) * lanes_), 1, parts);
      const size_t slices = std::clamp<size_t>(columns_.size() / 4, 1, parts / pieces);
      for (size_t piece = 0; piece < pieces; ++piece) {
        int64_t* histogram = piece == 0 ? request.histogram : spare(additions.size());
        if (piece > 0) additions.emplace_back(request.histogram, histogram);
        for (size_t slice = 0; slice < slices; ++slice) {
          const Portion rows(request.rows.size(), piece, pieces);
          tasks.push_back(
              task(request.rows.subspan(rows.first, rows.size()), slice, slices, histogram));
        }
      }
    }
    std::ranges::sort(tasks, std::greater(), [](const HistogramTask& one) {
      return one.rows.size() * (one.columns.size() + 2);
    });
    crew.run(tasks.size(), steps, [&](size_t i, size_t /*member*/) {
      for_each_stretch(tasks[i], [&](size_t first, size_t end) {
        std::fill(tasks[i].histogram + first, tasks[i].histogram + end, 0);
      });
      kernels_.add_rows(tasks[i]);
    });
    if (!additions.empty()) add_up(additions, crew);
  }

 private:
  HistogramTask task(std::span<const uint32_t> rows, size_t slice, size_t slices,
                     int64_t* histogram) const {
    const Portion columns(columns_.size(), slice, slices);
    return {.binned = &binned_,
            .row_cells = row_cells_,
            .lanes = lanes_,
            .rows = rows,
            .columns = columns_.subspan(columns.first, columns.size()),
            .with_rest = slice == 0,
            .histogram = histogram};
  }

  // The lanes that a task fills.
  template <class Visit>
  void for_each_stretch(const HistogramTask& own, const Visit& visit) const {
    if (own.with_rest) {
      visit(0, lanes_);
      visit(binned_.first_listed_cell * lanes_, binned_.cells * lanes_);
    }
    for (const uint32_t feature : own.columns) {
      const BinnedColumn& column = binned_.columns[feature];
      visit(column.first_cell * lanes_, (size_t{column.first_cell} + column.bins) * lanes_);
    }
  }

  int64_t* spare(size_t index) {
    if (index == spares_.size()) spares_.emplace_back(binned_.cells * lanes_);
    return spares_[index].data();
  }

  void add_up(std::span<const std::pair<int64_t*, const int64_t*>> additions, Crew& crew) const {
    const size_t steps = additions.size() * cells_ * lanes_ / 2;
    const size_t slices = crew.parts(steps);
    crew.run(slices, steps, [&](size_t slice, size_t /*member*/) {
      for_each_stretch(task({}, slice, slices, nullptr), [&](size_t first, size_t end) {
        for (const auto& [sum, part] : additions)
          std::transform(sum + first, sum + end, part + first, sum + first, std::plus());
      });
    });
  }

  const BinnedRows& binned_;
  const BoostKernels& kernels_ = boost_kernels();
  size_t lanes_;
  const int64_t* row_cells_ = nullptr;
  std::span<const uint32_t> columns_;
  size_t cells_ = 0;  // that a build fills
  size_t row_steps_ = 0;
  std::vector<Buffer<int64_t>> spares_;
};

}  // namespace

std::unique_ptr<HistogramBuilder> cpu_histograms(const BinnedRows& binned, size_t lanes) {
  return std::make_unique<CpuHistograms>(binned, lanes);
}

}  // namespace weald
