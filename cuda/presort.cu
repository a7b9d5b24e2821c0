#include "presort.h"
#include "sampling/feature_order.h"

namespace weald::gpu {
namespace {

// Sorts many short columns as fast as one long one: all cells by value, then stably by column.
void sort_columns(Stream& stream, Matrix part, uint64_t* keys, uint32_t* order) {
  const size_t rows = part.rows;
  const size_t cells = rows * part.columns;
  Array<uint64_t> memory;
  uint64_t* sorted = memory.reserve(cells);
  stream.each(cells, [=] WEALD_SHARED(size_t i) {
    sorted[i] = keys[i] = ordered_key(read(part, i % rows, i / rows));
    order[i] = static_cast<uint32_t>(i);
  });
  stream.sort(cells, sorted, order);
  stream.each(cells, [=] WEALD_SHARED(size_t i) {
    sorted[i] = order[i] / rows;
    order[i] %= rows;
  });
  if (part.columns > 1) stream.sort(cells, sorted, order);
  stream.wait();
}

}  // namespace

Presorted::Presorted(const Problem& problem) {
  std::vector<uint32_t> categorical;
  std::vector<size_t> levels_before(problem.columns);
  for (uint32_t feature = 0; feature < problem.columns; ++feature) {
    levels_before[feature] = data.all_levels;
    data.all_levels += problem.facts[feature].levels;
    if (problem.facts[feature].levels > 0) categorical.push_back(feature);
  }
  const size_t cells = problem.rows * problem.columns;
  const size_t bytes = cells * (sizeof(uint64_t) + sizeof(uint32_t));
  if (bytes > Stream::free_bytes())
    out_of_memory("the presorted table", bytes, Stream::free_bytes());

  static_cast<Problem&>(data) = problem;
  data.facts = stream_.upload(facts_, problem.facts, problem.columns);
  data.responses = stream_.upload(responses_, problem.responses, problem.outputs * problem.rows);
  data.classes = stream_.upload(classes_, problem.classes, problem.outputs * problem.rows);
  data.keys = keys_.reserve(cells);
  data.order = order_.reserve(cells);
  data.positions = FeatureOrder::positions(problem.columns);
  data.categorical = stream_.upload(categorical_, categorical.data(), categorical.size());
  data.categorical_count = categorical.size();
  data.levels_before = stream_.upload(levels_before_, levels_before.data(), problem.columns);
  data.smooths = problem.smoothing > 0 && !categorical.empty();
  data.tests = data.smooths && std::ranges::any_of(categorical, [&](uint32_t feature) {
                 return problem.facts[feature].levels > kFewLevels;
               });
}

void Presorted::add_columns(size_t first, const Matrix& part) {
  Array<char> copy;
  sort_columns(stream_, bring(stream_, part, copy), data.keys + (first * data.rows),
               data.order + (first * data.rows));
}

}  // namespace weald::gpu
