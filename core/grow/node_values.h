// The weight and the value of a set of rows. They keep double precision and ignore row order.
#pragma once

#include <span>

#include "sampling/node_rows.h"

namespace weald {

struct RowSet {
  RowSet(std::span<const uint32_t> own_rows, const uint32_t* own_counts, const RowStore& own_store)
      : rows(own_rows), counts(own_counts), store(own_store) {}
  explicit RowSet(const NodeRows& node)
      : RowSet({node.rows, node.size}, node.counts, *node.store) {}

  double weight() const { return rows.size() == 1 ? weight_at(0) : add_weights(); }
  double weight_at(size_t i) const {
    return store.weights != nullptr ? counts[i] * store.weights[rows[i]] : counts[i];
  }
  double mean(size_t output) const {
    return rows.size() == 1 ? responses(output)[rows[0]] : find_mean(output);
  }
  // Halfway between the two middle responses if they part the weight evenly.
  double median(size_t output) const;
  // Of two classes. The rows must be in order of class.
  double second_class_share() const;

  std::span<const uint32_t> rows;
  const uint32_t* counts;
  const RowStore& store;

 private:
  const double* responses(size_t output) const { return store.responses + (output * store.stride); }
  double add_weights() const;
  double find_mean(size_t output) const;
};

}  // namespace weald
