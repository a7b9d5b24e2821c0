// The search of a categorical candidate. One thread orders the levels and scans them, as
// TableSearch does; their sums are already there, from the batch's scan.
#pragma once

#include "candidate.h"
#include "level_test.h"
#include "split/principal_axis.h"

namespace weald::gpu {

class LevelSearch {
 public:
  // Of Batch::reals, for each entry. A node has two rows at least.
  WEALD_SHARED static size_t reals_each(size_t width) { return (2 * width) + 3; }

  WEALD_SHARED explicit LevelSearch(const Candidate& candidate)
      : own_(candidate),
        channels_(own_.level.cells[own_.node].channels),
        ends_(own_.batch.ends + own_.first),
        order_(own_.batch.order + own_.first),
        keys_(own_.batch.level_keys + own_.first),
        reals_(own_.batch.reals + (own_.first * reals_each(own_.level.data.width))) {}

  // Returns the key of the best gain, or 0.
  WEALD_SHARED uint64_t run() {
    const size_t count = list_levels();
    const Criterion criterion(own_.level, own_.node);
    const bool subsets = !criterion.one_channel() && count <= kMostSubsetLevels;
    const Data& data = own_.level.data;
    const bool many_levels = data.has_many_levels(own_.feature());
    const Channels channels = channels_of(own_.level, own_.node, many_levels);
    const bool tested = data.smooths && many_levels;
    const double share = tested ? test(count, channels) : 1;
    if (share == 0) {
      Cells& cells = own_.level.cells[own_.node];
      add_to(own_.level.tree.trusts[own_.feature()].trusted() ? cells.declined : cells.dismissed,
             1U);
      return 0;
    }
    for (size_t c = channels.first(); !tested && !subsets && c < channels.count(); ++c)
      find_means(count, channels, c);
    if (!subsets) order_by_mean(count, channels);

    double* left = reals_;
    for (size_t field = 0; field <= channels_; ++field) left[field] = 0;
    uint64_t best = 0;
    size_t best_step = 0;
    size_t rows = 0;
    for (size_t step = 1; step < (subsets ? size_t{1} << (count - 1) : count); ++step) {
      const size_t bit = subset_at(step) ^ subset_at(step - 1);
      const size_t at = subsets ? exponent_above(static_cast<double>(bit)) - 1 : order_[step - 1];
      const bool joins = !subsets || (subset_at(step) & bit) != 0;
      for (size_t field = 0; field <= channels_; ++field)
        left[field] += joins ? sum(field, at) : -sum(field, at);
      rows = joins ? rows + (ends_[at] - begin(at)) : rows - (ends_[at] - begin(at));
      const uint64_t gain = criterion.score([=](size_t field) { return left[field]; }, rows, 0);
      best_step = gain > best ? step : best_step;
      best = larger(gain, best);
    }
    for (size_t i = 0; i < count; ++i)
      keys_[order_[i]] = subsets ? (subset_at(best_step) >> i) & 1 : i < best_step;
    order_[0] = static_cast<uint32_t>(count);
    if (best == 0) return 0;
    return ordered_key(
        net_of_chance(value_of_key<double>(best), criterion.no_split(), share, own_.size));
  }

  // These two are for after a run, perhaps another thread's.
  WEALD_SHARED bool goes_left(size_t offset) const {
    const uint32_t* ends = ends_;
    return keys_[first_not(order_[0], [=](size_t at) { return ends[at] <= offset; })] != 0;
  }

  WEALD_SHARED void describe(Found& found, uint32_t* levels) const {
    for (int64_t left = 1; left >= 0; --left) {
      for (size_t at = 0; at < order_[0]; ++at) {
        if (keys_[at] != left) continue;
        found.left_rows += left != 0 ? ends_[at] - begin(at) : 0;
        if (own_.key(begin(at)) == kMissing) {
          found.missing = left != 0 ? Side::kLeft : Side::kRight;
        } else {
          *levels++ = level(at);
          ++(left != 0 ? found.left_levels : found.right_levels);
        }
      }
    }
  }

 private:
  WEALD_SHARED size_t begin(size_t at) const { return at == 0 ? 0 : ends_[at - 1]; }

  WEALD_SHARED double sum(size_t field, size_t at) const {
    return own_.sum(field, begin(at), ends_[at]);
  }

  WEALD_SHARED uint32_t level(size_t at) const {
    return own_.level.data.level(own_.feature(), own_.key(begin(at)));
  }

  WEALD_SHARED size_t list_levels() {
    size_t count = 0;
    for (size_t done = 0; done < own_.size; ++count) {
      const uint64_t* keys = own_.batch.keys + own_.first + done;
      done += first_not(own_.size - done, [=](size_t i) { return keys[i] == keys[0]; });
      ends_[count] = static_cast<uint32_t>(done);
      order_[count] = static_cast<uint32_t>(count);
    }
    return count;
  }

  WEALD_SHARED double sum(const Channels& channels, size_t channel, size_t at) const {
    return channels.sum(channel, [&](size_t c) { return sum(1 + c, at); });
  }

  // The means are in reals_, in a row of `count` for each channel from the first on.
  WEALD_SHARED double& mean(size_t count, const Channels& channels, size_t channel,
                            size_t at) const {
    return reals_[((channel - channels.first()) * count) + at];
  }

  // Fills in the means, and returns ChanceTest::share.
  WEALD_SHARED double test(size_t count, const Channels& channels) const {
    const Level& all = own_.level;
    const Cells& cells = all.cells[own_.node];
    const LevelTrust trust = all.tree.trusts[own_.feature()];
    const ChanceTest test(cells, *all.tree.root, trust);
    const bool two_of_many = channels.one_channel() && *all.tree.root_channels > 2;
    ChanceTest::Sums sums;
    for (size_t at = 0; at < count; ++at) {
      const uint64_t* root = all.root_fields(own_.feature(), level(at));
      const auto root_weight = static_cast<double>(root[0]);
      const double shrinkage = trust.trusted() ? trust.shrinkage(root_weight) : 0;
      const auto in_root = [&](size_t c) {
        return shrinkage * deviation(root_weight, channels.pick(c, root + 1, all.data.width),
                                     channels.pick(c, all.tree.root_totals, all.data.width),
                                     all.tree.root->weight);
      };
      const auto prior = [&](size_t c) {
        if (!trust.trusted()) return 0.0;
        return two_of_many ? contrast(in_root(c), in_root(0)) : in_root(c);
      };
      const auto own = [&](size_t c) {
        return deviation(sum(0, at), sum(channels, c, at), total_of(all, own_.node, channels, c),
                         cells.weight);
      };
      const auto keep = [&](size_t c, double estimate) { mean(count, channels, c, at) = estimate; };
      add_level(test, channels, sum(0, at), shrinkage, own, prior, keep, sums);
    }
    return test.share(sums);
  }

  WEALD_SHARED void find_means(size_t count, const Channels& channels, size_t channel) const {
    const Level& all = own_.level;
    const Data& data = all.data;
    const Cells& cells = all.cells[own_.node];
    SmoothedMean formula;
    if (data.smooths) formula.extra = scaled(all.tree.extra_weight, cells.weight_exponent);
    if (data.smooths && data.classes == nullptr) {
      formula.convert(all.origin(own_.node, channel), cells.response_exponent,
                      all.tree.root_origins[channel], all.tree.root->response_exponent);
    }
    const bool duel = data.smooths && channels.one_channel() && all.tree.root->channels > 2;
    const uint32_t* columns = all.columns + (own_.node * data.width);
    for (size_t at = 0; at < count; ++at) {
      mean(count, channels, channel, at) =
          formula(sum(0, at), sum(channels, channel, at), duel, [&](bool of_rival) {
            const uint64_t* root = all.root_fields(own_.feature(), level(at));
            return static_cast<double>(root[1 + columns[of_rival ? 0 : channel]]) /
                   static_cast<double>(root[0]);
          });
    }
  }

  WEALD_SHARED void order_by_mean(size_t count, const Channels& channels) {
    double* means = reals_;
    if (!channels.one_channel()) {
      double* weights = means + (channels.count() * count);
      for (size_t at = 0; at < count; ++at) weights[at] = sum(0, at);
      project_on_principal_axis(order_, count, weights, channels.count(), count, means,
                                weights + count);
    }
    const int64_t mask = level_mask(own_.facts().levels - 1);
    for (size_t at = 0; at < count; ++at)
      keys_[at] = level_keys(means[at], int64_t{level(at)}, mask);
    sort_by_key(count);
  }

  // A Shell sort, since Thrust's sorts take memory from the heap when one thread runs them.
  WEALD_SHARED void sort_by_key(size_t count) {
    for (size_t gap = count; gap > 1;) {
      gap = gap < 5 ? 1 : gap * 5 / 11;
      for (size_t i = gap; i < count; ++i) {
        const uint32_t moved = order_[i];
        size_t to = i;
        for (; to >= gap && keys_[order_[to - gap]] > keys_[moved]; to -= gap)
          order_[to] = order_[to - gap];
        order_[to] = moved;
      }
    }
  }

  const Candidate& own_;
  size_t channels_;
  uint32_t* ends_;   // of each level's rows
  uint32_t* order_;  // after a run, the first holds the number of levels
  int64_t* keys_;    // after a run, 1 for a level that goes left
  double* reals_;
};

}  // namespace weald::gpu
