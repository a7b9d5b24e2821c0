#include "frame/frame.h"

#include <algorithm>
#include <limits>

#include "frame/column_ranker.h"
#include "frame/views.h"

namespace weald {
namespace {

constexpr size_t kColumnsPerTask = 256;

// Turns the columns of a sparse matrix into runs. The absent rows of a column are ranked as one
// zero, which stands where the first of them does, so that levels are numbered as if it were dense.
class SparseRanker {
 public:
  SparseRanker(const SparseRows& by_column, const Binning& binning, Arena& arena, const Job& job)
      : by_column_(by_column), binning_(binning), ranker_(binning.most_bins, arena, job) {}

  RunColumn rank(size_t feature, Levels* levels, FrameColumn& column, Arena& run_arena) {
    const size_t first = by_column_.starts[feature];
    const size_t end = by_column_.starts[feature + 1];
    rows_.assign(by_column_.indices.data() + first, by_column_.indices.data() + end);
    values_.assign(by_column_.values.data() + first, by_column_.values.data() + end);
    masses_.clear();
    Mass rest = binning_.total;
    for (size_t i = 0; binning_.most_bins > 0 && i < rows_.size(); ++i)
      rest -= masses_.emplace_back(binning_.masses[rows_[i]]);
    uint32_t absent = 0;
    while (absent < rows_.size() && rows_[absent] == absent) ++absent;
    const bool any_absent = rows_.size() < by_column_.columns;
    if (any_absent) {
      rows_.insert(rows_.begin() + absent, absent);
      values_.insert(values_.begin() + absent, 0);
      if (binning_.most_bins > 0) masses_.insert(masses_.begin() + absent, rest);
    }
    const uint32_t* ranks = ranker_.rank(values_, masses_, levels, nullptr, column);
    if (levels != nullptr) {
      std::vector<uint32_t> rows = rows_by_level({ranks, rows_.size()}, *levels);
      if (any_absent)
        rows[ranks[absent]] += static_cast<uint32_t>(by_column_.columns - rows_.size());
      levels->count(rows);
    }
    return {column, {ranks, rows_.size()}, rows_.data(), ranks[any_absent ? absent : 0], run_arena};
  }

 private:
  const SparseRows& by_column_;
  const Binning& binning_;
  ColumnRanker<double> ranker_;
  std::vector<uint32_t> rows_;
  std::vector<double> values_;
  std::vector<Mass> masses_;
};

}  // namespace

Frame::Frame(const Table& table, Schema schema, const Binning& binning, Job& job, bool compact)
    : rows_(table.rows),
      most_bins_(binning.most_bins),
      schema_(std::move(schema)),
      sparse_(table.sparse) {
  schema_.check(table);
  if (compact) input_ = table.columns;
  std::vector<uint32_t> categorical;
  categorical.reserve(schema_.categories.size());
  for (const auto& [feature, levels] : schema_.categories) categorical.push_back(feature);
  columns_ =
      ByColumn<FrameColumn>(table.width(), is_sparse() ? sparse_->slots(categorical) : nullptr);
  for (const uint32_t feature : categorical) columns_[feature].categorical = true;
  if (is_sparse()) {
    rank_sparse(binning, job);
  } else {
    buckets_.reserve(rows_ * columns());
    std::vector<uint32_t> floats;
    std::vector<uint32_t> doubles;
    for (uint32_t feature = 0; feature < columns(); ++feature) {
      (table.columns[feature].fits_float() ? floats : doubles).push_back(feature);
    }
    rank_dense<float>(table, floats, binning, job);
    rank_dense<double>(table, doubles, binning, job);
  }
  for (const FrameColumn& column : columns_.items()) {
    top_rank_ = std::max(top_rank_, column.top_rank());
    any_missing_ |= column.any_missing();
  }
  if (!is_sparse()) lay_out_by_row(job);
}

Frame::Frame(const Frame& whole, const std::vector<size_t>& positions)
    : rows_(whole.rows_),
      most_bins_(whole.most_bins_),
      schema_{.columns = positions.size(), .names = {}, .categories = {}},
      columns_(positions.size()),
      arenas_(1),
      top_rank_(whole.top_rank_),
      any_missing_(whole.any_missing_),
      row_table_(whole.row_table_),
      row_step_(whole.row_step_) {
  for (size_t i = 0; i < positions.size(); ++i) {
    columns_[i] = whole.columns_[positions[i]];
    if (whole.is_compact()) input_.push_back(whole.input_[positions[i]]);
  }
}

double Frame::input_value(size_t row, size_t feature) const {
  double value = 0;
  read_values(input_[feature], row, 1, &value, 1);
  return value + 0.0;
}

void Frame::rank_sparse(const Binning& binning, Job& job) {
  const auto runs = std::make_shared<RunColumns>();
  std::vector<FrameColumn>& items = columns_.items();
  const size_t tasks = (items.size() + kColumnsPerTask - 1) / kColumnsPerTask;
  runs->columns = ByColumn<RunColumn>(columns(), columns_.slots());
  runs->arenas.resize(job.workers(tasks));
  arenas_.resize(job.workers(tasks));
  {
    const SparseRows by_column = sparse_->transposed(columns_.slots().get());
    job.parallel_for(tasks, [&](size_t task, size_t worker) {
      SparseRanker ranker(by_column, binning, arenas_[worker], job);
      for (size_t i = task * kColumnsPerTask;
           i < std::min(items.size(), (task + 1) * kColumnsPerTask); ++i) {
        job.throw_if_cancelled();
        Levels* levels = items[i].categorical ? levels_of(columns_.column_of(i)) : nullptr;
        runs->columns.items()[i] = ranker.rank(i, levels, items[i], runs->arenas[worker]);
      }
    });
  }
  runs->finish(rows_);
  runs_ = runs;
}

std::shared_ptr<const RunColumns> Frame::runs(Job& job) const {
  if (is_sparse()) return runs_;
  const auto runs = std::make_shared<RunColumns>();
  runs->columns = ByColumn<RunColumn>(columns());
  runs->arenas.resize(job.workers(columns()));
  job.parallel_for(columns(), [&](size_t feature, size_t worker) {
    const FrameColumn& column = columns_[feature];
    const RankView view{column.ranks, column.width, column.mask};
    std::vector<uint32_t> ranks(rows_);
    std::vector<uint32_t> counts(column.top_rank() + size_t{1});
    for (size_t row = 0; row < rows_; ++row) ++counts[ranks[row] = view[row]];
    const auto commonest = static_cast<uint32_t>(std::ranges::max_element(counts) - counts.begin());
    runs->columns[feature] = RunColumn(column, ranks, nullptr, commonest, runs->arenas[worker]);
  });
  runs->finish(rows_);
  return runs;
}

Table Frame::decode() const {
  Table table{
      .rows = rows_, .columns = {}, .names = schema_.names, .sparse = sparse_, .storage = {}};
  if (is_sparse()) return table;
  const auto values = std::make_shared<std::vector<double>>(rows_ * columns());
  table.storage = values;
  for (size_t feature = 0; feature < columns(); ++feature) {
    const FrameColumn& column = columns_[feature];
    const RankView ranks{column.ranks, column.width, column.mask};
    double* out = values->data() + (feature * rows_);
    for (size_t row = 0; row < rows_; ++row) {
      out[row] = std::numeric_limits<double>::quiet_NaN();
      if (ranks[row] != column.missing)
        out[row] = column.categorical ? ranks[row] : column.greatest(ranks[row]);
    }
    schema_.annotate(feature, table.columns.emplace_back(column_of(out)));
  }
  return table;
}

}  // namespace weald
