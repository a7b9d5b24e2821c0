// One candidate of one node in a batch, and the gain of any set of its rows, by the core's
// formulas.
#pragma once

#include "level.h"
#include "split/gain.h"

namespace weald::gpu {

// A node's totals as the gain functions read them.
struct Totals {
  double weight;
  const uint64_t* totals;
  size_t count;

  WEALD_SHARED size_t channels() const { return count; }
  WEALD_SHARED double operator[](size_t c) const { return static_cast<double>(totals[c]); }
};

struct EntropyTerms {
  double own_unit;

  WEALD_SHARED double unit() const { return own_unit; }
  WEALD_SHARED double operator()(double x) const { return entropy_term(x, own_unit); }
};

// An Edge that reads its sums when they are needed, and keeps no terms.
template <class Field>
struct LazyEdge {
  struct Sums {
    const Field& field;
    size_t first;

    WEALD_SHARED double operator[](size_t c) const { return field(first + c); }
  };

  struct Terms {
    double last;

    WEALD_SHARED double& operator[](size_t /*c*/) { return last; }
  };

  double weight;
  double gain;
  Sums sums;
  Terms terms;
};

// The criterion in one node.
class Criterion {
 public:
  WEALD_SHARED Criterion(const Level& level, size_t node)
      : data_(level.data),
        cells_(level.cells[node]),
        totals_(level.totals + (node * data_.width)) {}

  // Whether the last channel says all: one response, or two classes.
  WEALD_SHARED bool one_channel() const { return data_.outputs == 1 && cells_.channels <= 2; }

  // The gain as a key, or 0 if the cut is not allowed. field(0) is the left child's weight, and
  // field(1 + c) its sum in channel c.
  template <class Field>
  WEALD_SHARED uint64_t score(const Field& field, size_t rows, double direction) const {
    const size_t last = cells_.channels - 1;
    const size_t first = one_channel() && !data_.entropy ? last : 0;
    LazyEdge<Field> edge{field(0), 0, {field, 1 + first}, {}};
    if (size_margin(cells_, edge.weight, static_cast<double>(rows)) < 0) return 0;
    if (direction != 0) {
      const double sum = field(1 + last);
      const double right = (totals(0)[last] - sum) / (cells_.weight - edge.weight);
      if (monotone_margin(cells_.scaled_bounds, sum / edge.weight, right, direction) < 0) return 0;
    }
    if (data_.entropy) {
      score_entropy(totals(0), terms(), static_cast<double>(data_.outputs), edge);
    } else {
      score_squared_error<false>(totals(first), edge);
    }
    return ordered_key(edge.gain);
  }

  WEALD_SHARED double no_split() const {
    return data_.entropy ? -own_entropy(totals(0), terms(), static_cast<double>(data_.outputs)) : 0;
  }

  WEALD_SHARED double decrease(double gain) const {
    return data_.entropy
               ? entropy_decrease(totals(0), terms(), static_cast<double>(data_.outputs), gain)
               : squared_error_decrease(gain, cells_.weight,
                                        data_.classes != nullptr && one_channel());
  }

 private:
  WEALD_SHARED Totals totals(size_t first) const {
    return {cells_.weight, totals_ + first, cells_.channels - first};
  }

  WEALD_SHARED EntropyTerms terms() const {
    return {entropy_unit(static_cast<double>(data_.outputs), cells_.weight)};
  }

  const Data& data_;
  const Cells& cells_;
  const uint64_t* totals_;
};

struct Candidate {
  // `own_slot` counts from the batch's first.
  WEALD_SHARED Candidate(const Level& own_level, const Batch& own_batch, size_t own_node,
                         size_t own_slot)
      : level(own_level),
        batch(own_batch),
        node(own_node),
        slot(own_slot),
        first((slot * level.places) + level.starts[node]),
        size(level.nodes[node].size) {}

  WEALD_SHARED static Candidate of_entry(const Level& level, const Batch& batch, size_t entry) {
    return {level, batch, level.owners[entry % level.places], entry / level.places};
  }

  // A node may have fewer candidates than the batch has slots.
  WEALD_SHARED bool exists() const {
    return batch.first_slot + slot < level.cells[node].candidates;
  }

  WEALD_SHARED uint32_t feature() const {
    return level.features[(node * level.data.candidates) + batch.first_slot + slot];
  }

  WEALD_SHARED const Column& facts() const { return level.data.facts[feature()]; }
  WEALD_SHARED uint64_t key(size_t i) const { return batch.keys[first + i]; }

  // Missing values come last.
  WEALD_SHARED size_t present() const {
    if (key(size - 1) != kMissing) return size;
    const uint64_t* keys = batch.keys + first;
    return first_not(size, [=](size_t i) { return keys[i] != kMissing; });
  }

  // Of the rows from `begin` up to `end`.
  WEALD_SHARED double sum(size_t field, size_t begin, size_t end) const {
    const uint64_t* before = batch.before + (field * batch.entries) + first;
    return static_cast<double>(before[end] - before[begin]);
  }

  const Level& level;
  const Batch& batch;
  size_t node;
  size_t slot;
  size_t first;  // entry
  size_t size;
};

}  // namespace weald::gpu
