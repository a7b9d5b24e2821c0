// Rounds each node's weights and responses to integers on its own scale, as Rounder does.
#include "level_test.h"
#include "split/gain.h"

namespace weald::gpu {
namespace {

WEALD_SHARED double real_weight(const TreeState& tree, uint32_t row) {
  return tree.counts[row] * tree.real_weights[row];
}

WEALD_SHARED int weight_exponent(const Level& level, size_t node) {
  return level.tree.real_weights == nullptr
             ? 0
             : weight_exponent_for(level.nodes[node].size,
                                   value_of_key<double>(level.cells[node].heaviest));
}

WEALD_SHARED double range(const Level& level, size_t node) {
  double widest = 0;
  for (size_t output = 0; output < level.data.outputs; ++output)
    widest = larger(widest, level.highest(node, output) - level.origin(node, output));
  return widest;
}

WEALD_SHARED void measure_row(const Level& level, size_t place) {
  const Data& data = level.data;
  const size_t node = level.owners[place];
  const uint32_t row = level.row_at(place);
  if (level.tree.real_weights != nullptr)
    raise_to(level.cells[node].heaviest, ordered_key(real_weight(level.tree, row)));
  for (size_t output = 0; data.responses != nullptr && output < data.outputs; ++output) {
    const uint64_t key = ordered_key(data.responses[(output * data.rows) + row]);
    uint64_t* extremes = level.extremes + (2 * ((node * data.outputs) + output));
    raise_to(extremes[0], ~key);
    raise_to(extremes[1], key);
  }
}

WEALD_SHARED void weigh_row(const Level& level, size_t place) {
  const Data& data = level.data;
  const size_t node = level.owners[place];
  const uint32_t row = level.row_at(place);
  const uint64_t weight = level.tree.weights[row] =
      level.tree.real_weights == nullptr
          ? level.tree.counts[row]
          : static_cast<uint64_t>(
                whole_weight(Scale(weight_exponent(level, node)), real_weight(level.tree, row)));
  add_to(level.cells[node].whole_weight, weight);
  for (size_t output = 0; data.classes != nullptr && output < data.outputs; ++output)
    add_to(level.totals[(node * data.width) + data.classes[(output * data.rows) + row]], weight);
}

WEALD_SHARED void round_row(const Level& level, size_t place) {
  const Data& data = level.data;
  const size_t node = level.owners[place];
  const uint32_t row = level.row_at(place);
  const Scale scale(response_exponent_for(static_cast<double>(level.cells[node].whole_weight),
                                          range(level, node)));
  for (size_t output = 0; output < data.outputs; ++output) {
    double y = data.responses[(output * data.rows) + row];
    const double origin = level.origin(node, output);
    scale.measure(y, origin);
    if (origin == level.highest(node, output)) y = 0;  // scaling it might have overflowed
    const auto sum = static_cast<uint64_t>(whole_sum(
        level.tree.real_weights != nullptr, static_cast<double>(level.tree.weights[row]), y));
    add_to(level.totals[(node * data.width) + output],
           level.tree.sums[(output * data.rows) + row] = sum);
  }
}

WEALD_SHARED void finish_node(const Level& level, size_t node) {
  const Data& data = level.data;
  Cells& cells = level.cells[node];
  cells.size = level.nodes[node].size;
  cells.weight = static_cast<double>(cells.whole_weight);
  cells.weight_exponent = weight_exponent(level, node);
  cells.least_weight = level.tree.units.least_weight(cells.weight_exponent);
  cells.least_rows = data.least_rows;
  cells.scaled_bounds = level.nodes[node].bounds;
  uint64_t* totals = level.totals + (node * data.width);
  for (uint32_t column = 0; column < data.width; ++column) {
    if (data.classes != nullptr && totals[column] == 0) continue;
    totals[cells.channels] = totals[column];
    level.columns[(node * data.width) + cells.channels++] = column;
  }
  if (data.classes != nullptr ? cells.channels == data.outputs : range(level, node) == 0) {
    cells.channels = 0;
  } else if (data.classes == nullptr) {
    cells.response_exponent = response_exponent_for(cells.weight, range(level, node));
    Scale(cells.response_exponent).measure(cells.scaled_bounds.lower, level.origin(node, 0));
    Scale(cells.response_exponent).measure(cells.scaled_bounds.upper, level.origin(node, 0));
  }
  cells.wanted = cells.channels > 0 ? data.candidates : 0;
  raise_to(level.extent->channels, cells.channels);
}

WEALD_SHARED NoiseTerms noise_terms(const Level& level, size_t node) {
  const Cells& cells = level.cells[node];
  const double top = level.data.classes != nullptr
                         ? 1
                         : response_top(cells.weight, range(level, node), cells.response_exponent);
  return {cells.weight, top, level.data.outputs};
}

WEALD_SHARED void add_noise(const Level& level, size_t place) {
  const Data& data = level.data;
  const size_t node = level.owners[place];
  Cells& cells = level.cells[node];
  if (cells.channels == 0) return;
  const uint32_t row = level.row_at(place);
  const NoiseTerms terms = noise_terms(level, node);
  const auto weight = static_cast<double>(level.tree.weights[row]);
  add_to(cells.squared_weights, static_cast<uint64_t>(terms.of_squared_weight(weight * weight)));
  for (size_t output = 0; data.classes == nullptr && output < data.outputs; ++output) {
    const double mean =
        static_cast<double>(level.totals[(node * data.width) + output]) / cells.weight;
    const auto sum = static_cast<double>(level.sum_of(row, output));
    add_to(cells.squared_errors, static_cast<uint64_t>(terms.squared_error(weight, sum, mean)));
  }
}

WEALD_SHARED void finish_noise(const Level& level, size_t node) {
  Cells& cells = level.cells[node];
  if (cells.channels == 0) return;
  const NoiseTerms terms = noise_terms(level, node);
  const Channels channels = channels_of(level, node, true);
  double squares = terms.of_responses(static_cast<int64_t>(cells.squared_errors));
  for (size_t c = channels.first(); level.data.classes != nullptr && c < channels.count(); ++c)
    squares += terms.of_class(total_of(level, node, channels, c));
  cells.noise = terms.noise(static_cast<int64_t>(cells.squared_weights), squares,
                            level.data.classes != nullptr);
}

WEALD_SHARED void keep_root(const Level& level, size_t i) {
  const Data& data = level.data;
  if (i == 0) {
    *level.tree.root = level.cells[0];
    for (size_t output = 0; data.responses != nullptr && output < data.outputs; ++output)
      level.tree.root_origins[output] = level.origin(0, output);
    for (size_t c = 0; c < level.cells[0].channels; ++c)
      level.tree.root_totals[level.columns[c]] = level.totals[c];
    *level.tree.root_channels = static_cast<uint32_t>(channels_of(level, 0, true).count());
  }
  const uint32_t feature = data.categorical[i / level.places];
  const uint32_t row = level.row_at(i % level.places);
  uint64_t* fields = level.root_fields(feature, data.level(feature, data.key(feature, row)));
  add_to(fields[0], level.tree.weights[row]);
  for (size_t output = 0; output < data.outputs; ++output) {
    const size_t column =
        data.classes != nullptr ? data.classes[(output * data.rows) + row] : output;
    add_to(fields[1 + column], level.sum_of(row, column));
  }
}

}  // namespace

void round_nodes(Stream& stream, Level level, bool is_root) {
  const bool regresses = level.data.responses != nullptr;
  if (regresses || level.tree.real_weights != nullptr)
    stream.each(level.places, [=] WEALD_SHARED(size_t place) { measure_row(level, place); });
  stream.each(level.places, [=] WEALD_SHARED(size_t place) { weigh_row(level, place); });
  if (regresses)
    stream.each(level.places, [=] WEALD_SHARED(size_t place) { round_row(level, place); });
  stream.each(level.count, [=] WEALD_SHARED(size_t node) { finish_node(level, node); });
  if (level.data.tests) {
    stream.each(level.places, [=] WEALD_SHARED(size_t place) { add_noise(level, place); });
    stream.each(level.count, [=] WEALD_SHARED(size_t node) { finish_noise(level, node); });
  }
  if (is_root && level.data.smooths) {
    stream.each(level.data.categorical_count * level.places,
                [=] WEALD_SHARED(size_t i) { keep_root(level, i); });
  }
  if (is_root && level.data.tests) {
    stream.each(level.data.categorical_count, [=] WEALD_SHARED(size_t i) {
      const uint32_t feature = level.data.categorical[i];
      if (level.data.has_many_levels(feature))
        level.tree.trusts[feature] = find_trust(level, feature);
    });
  }
}

}  // namespace weald::gpu
