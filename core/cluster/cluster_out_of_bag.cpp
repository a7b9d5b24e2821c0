#include "cluster/cluster_out_of_bag.h"

#include <cmath>
#include <limits>
#include <utility>

#include "cluster/cluster_store.h"
#include "forest/out_of_bag.h"
#include "forest/row_error.h"
#include "forest/unscored_rows.h"
#include "model/predict.h"

namespace weald::cluster {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

// For each of this worker's rows; NaN if it was in every bag.
void write_errors(Outbox& out, const Model& model, const Share& share, const Target& target,
                  const std::vector<uint32_t>& rows, Job& job) {
  RowMasks bags(model.members.size(), std::vector<uint64_t>((rows.size() + 63) / 64));
  redraw_bags(model.members, job, [&](size_t member, const std::vector<uint32_t>& counts) {
    for (size_t i = 0; i < rows.size(); ++i)
      bags[member][i / 64] |= static_cast<uint64_t>(counts[rows[i]] > 0) << (i % 64);
  });
  const Table table = ColumnStore(share.own.slabs, share.schema).table();
  const size_t width = model.outputs.width();
  std::vector<double> sums(rows.size() * width);
  std::vector<double> votes(rows.size());
  visit_leaves(model, model.members, RowSource(model.schema, table), bags, job,
               [&](const Arrivals& arrivals) {
                 add_leaf_values(model, arrivals, 1, sums.data());
                 for (const uint32_t row : arrivals.rows) ++votes[arrivals.first + row];
               });
  for (size_t i = 0; i < rows.size(); ++i)
    out.fixed(votes[i] > 0 ? row_error(target, rows[i], &sums[i * width], 1 / votes[i]) : kNone);
}

}  // namespace

// The errors are added in the order of the rows, so that the workers do not change the sum.
double out_of_bag_error(const Model& model, const Share& share, const Target& target,
                        Network& network, Job& job) {
  check_training_y(model, target);
  std::vector<Outbox> outboxes(network.size());
  if (!share.own.slabs.empty())
    write_errors(outboxes[0], model, share, target, share.rows_of(network.rank()), job);
  Mail mail = network.exchange(std::move(outboxes));
  double sum = 0;
  double scored = 0;
  std::vector<bool> unscored(target.rows);
  for (const Extent& extent : share.extents) {
    for (size_t i = 0; network.rank() == 0 && i < extent.rows; ++i) {
      const auto error = mail[extent.worker].fixed<double>();
      unscored[extent.first_row + i] = std::isnan(error);
      if (std::isnan(error)) continue;
      sum += error;
      ++scored;
    }
  }
  mail.finish();
  const auto is_unscored = [&](size_t row) -> bool { return unscored[row]; };
  return scored > 0 && bias_from_unscored(model, target, is_unscored).empty() ? sum / scored
                                                                              : kNone;
}

}  // namespace weald::cluster
