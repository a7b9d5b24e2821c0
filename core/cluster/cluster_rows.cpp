#include "cluster/cluster_rows.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "cluster/cluster_bins.h"
#include "frame/column_ranker.h"

namespace weald::cluster {
namespace {

// Gives a worker's values the ranks that all workers share.
class SharedRanker {
 public:
  SharedRanker(const Schema& schema, const Job& job)
      : schema_(schema), ranker_(0, arena_, job), presorter_(job) {}

  // The column that a frame of the whole table would have, but for its values.
  FrameColumn describe(size_t feature, const ColumnEdges& edges) {
    FrameColumn column;
    column.categorical = schema_.categories.contains(feature);
    column.binned = !column.categorical;
    std::vector<double> each_rank(
        column.categorical ? schema_.categories.at(feature).labels().size() : edges.starts.size());
    std::iota(each_rank.begin(), each_rank.end(), 0.0);
    if (edges.any_missing) each_rank.push_back(std::numeric_limits<double>::quiet_NaN());
    expect(!each_rank.empty(), "a column has no levels");
    ranker_.rank(each_rank, {}, nullptr, nullptr, column);
    column.values = nullptr;
    return column;
  }

  void find_levels(size_t feature, std::span<const double> values, const Labels* labels,
                   uint32_t* ranks) {
    Levels levels = schema_.categories.at(feature);
    FrameColumn unused;
    std::copy_n(ranker_.rank(values, {}, &levels, labels, unused), values.size(), ranks);
  }

  // Widens `range` by the rows that have weight.
  void find_bins(std::span<const double> values, std::span<const Mass> masses,
                 const std::vector<double>& starts, std::vector<double>& range, uint32_t* ranks) {
    presorter_.rank(values);
    std::vector<uint32_t> bin_of;
    uint32_t bin = 0;
    for (const double value : presorter_.distinct()) {
      while (bin + 1 < starts.size() && starts[bin + 1] <= value) ++bin;
      bin_of.push_back(bin);
    }
    std::vector<uint8_t> weighs(bin_of.size());
    for (size_t row = 0; row < values.size(); ++row) {
      const uint32_t rank = presorter_.ranks()[row];
      ranks[row] = rank == kNoRank ? kNoRank : bin_of[rank];
      if (rank != kNoRank && masses[row].rows > 0) weighs[rank] = 1;
    }
    for (size_t rank = 0; rank < bin_of.size(); ++rank) {
      if (weighs[rank] == 0) continue;
      range[bin_of[rank]] = presorter_.distinct()[rank];
      double& least = range[starts.size() + bin_of[rank]];
      least = std::min(least, presorter_.distinct()[rank]);
    }
  }

 private:
  const Schema& schema_;
  Arena arena_;
  ColumnRanker<double> ranker_;
  Presorter<double> presorter_;
};

}  // namespace

RowPart::RowPart(const Share& share, const Binning& binning, Network& network, Job& job)
    : most_bins_(binning.most_bins), own_numbers_(share.rows), ranges_(share.schema.columns) {
  for (const Extent& extent : share.extents)
    holders_.insert(holders_.end(), extent.rows, static_cast<uint16_t>(extent.worker));
  std::vector<Mass> masses;
  for (const uint32_t row : share.rows_of(network.rank())) {
    own_numbers_[row] = static_cast<uint32_t>(masses.size());
    masses.push_back(binning.masses[row]);
  }

  network.charge("bins");
  const ColumnStore store(share.own.slabs, share.schema);
  const std::vector<ColumnEdges> edges =
      agree_on_edges(store, share.schema, masses, most_bins_, network, job);
  SharedRanker ranker(share.schema, job);
  for (size_t feature = 0; feature < edges.size(); ++feature) {
    const size_t bins = edges[feature].starts.size();
    ranges_[feature].assign(bins, -kInfinity);
    ranges_[feature].resize(2 * bins, kInfinity);
    columns_.push_back(ranker.describe(feature, edges[feature]));
    columns_.back().values = ranges_[feature].data();
  }
  std::vector<double> values;
  const auto read = [&](size_t feature, uint32_t* ranks) {
    const FrameColumn& column = columns_[feature];
    ranks[0] = 0;
    if (store.rows() == 0) return;
    store.read(feature, values);
    if (column.categorical) {
      ranker.find_levels(feature, values, store.labels(feature), ranks);
    } else {
      ranker.find_bins(values, masses, edges[feature].starts, ranges_[feature], ranks);
    }
    const auto is_known = [&](uint32_t rank) {
      return rank == kNoRank ? column.any_missing() : rank < column.distinct;
    };
    expect(std::all_of(ranks, ranks + store.rows(), is_known), "a column lacks a level");
  };
  frame_ =
      std::make_unique<Frame>(std::max<size_t>(store.rows(), 1), share.schema, columns_, read, job);
  agree_on_ranges(ranges_, network);
}

}  // namespace weald::cluster
