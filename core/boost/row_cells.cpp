#include "boost/row_cells.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/fixed_point.h"

namespace weald {
namespace {

constexpr int kMostSharedBits = 22;  // more would leave a curvature too few
constexpr int kLeastExponent = -970;
constexpr int kUnset = -2000;

CellLayout choose_layout(const Objective& objective, const Observations& data) {
  CellLayout layout{
      .scores = objective.scores, .lanes = 2, .curved = objective.is_curved(), .shared_bits = 0};
  const int weight_bits = exponent_above(data.total_weight);
  if (layout.scores == 1 && layout.curved && data.whole_weights && weight_bits <= kMostSharedBits)
    layout.shared_bits = weight_bits;
  if (layout.weight_lane() > 1) layout.lanes = (layout.weight_lane() + 4) / 4 * 4;
  return layout;
}

// Two rows at a time, in lanes that are the same for every instruction set.
Moments sum_moments(std::span<const uint32_t> rows, const int64_t* gradients, size_t lanes) {
  using Pair [[gnu::vector_size(16)]] = double;
  Pair counts{};
  Pair squares{};
  Pair fourth_powers{};
  const auto add = [&](uint32_t first, uint32_t second, Pair shares) {
    const Pair gradient{static_cast<double>(gradients[first * lanes]),
                        static_cast<double>(gradients[second * lanes])};
    const Pair square = gradient * gradient;
    counts += shares;
    squares += shares * square;
    fourth_powers += shares * square * square;
  };
  for (size_t i = 0; i + 1 < rows.size(); i += 2) add(rows[i], rows[i + 1], Pair{1, 1});
  if (rows.size() % 2 == 1) add(rows.back(), rows.back(), Pair{1, 0});
  return {.count = counts[0] + counts[1],
          .squares = squares[0] + squares[1],
          .fourth_powers = fourth_powers[0] + fourth_powers[1]};
}

}  // namespace

RowCells::RowCells(const Objective& objective, const Observations& data,
                   const BoostOptions& options, const Start& start)
    : objective_(objective), data_(data), options_(options), start_(start) {
  const CellLayout layout = choose_layout(objective, data);
  const int weight_scale = data.whole_weights ? 0 : kSumBits - exponent_above(data.total_weight);
  exponents_.assign(layout.scores * (layout.curved ? 2 : 1), kUnset);
  rounding_ = {.layout = layout,
               .factors = std::vector<double>(exponents_.size()),
               .added = {},
               .weight_factor = power_of_two(weight_scale)};
  for (const double added : start.ridges_per_weight)
    rounding_.added.push_back(objective.gain == GainKind::kNewton ? added : 0);
  // Real weights are rounded, which must not disqualify a child of exactly the least weight.
  const double least =
      scaled(options.least_child_weight, weight_scale) * (data.whole_weights ? 1 : 1 - 0x1p-20);
  units_ = {.layout = layout,
            .kind = objective.gain,
            .scores = std::vector<ScoreUnits>(layout.scores),
            .gain_exponent = 0,
            .weight_exponent = data.weight_exponent - weight_scale,
            .least_weight = std::max(1.0, least),
            .smoothing = scaled(options.category_smoothing * data.unit_weight, weight_scale)};
  cells_.reserve_zeroed(data.rows * layout.lanes);
}

int RowCells::bits(size_t term) const {
  return term < objective_.scores ? kSumBits : std::min(kSumBits, 61 - units_.layout.shared_bits);
}

std::vector<double> RowCells::fill(const double* scores, const Derivatives* given, Crew& crew) {
  const size_t chunks = (data_.rows + kChunkRows - 1) / kChunkRows;
  const size_t terms = exponents_.size();
  const size_t steps = 2 * data_.rows * terms;
  const size_t parts = crew.parts(steps);
  std::vector<double> by_chunk(chunks * terms);
  crew.run(parts, steps, [&](size_t part, size_t /*member*/) {
    Buffer<double> room(2 * objective_.scores * kChunkRows);
    Derivatives own{.gradients = room.data(),
                    .curvatures = &room[objective_.scores * kChunkRows],
                    .stride = kChunkRows};
    const Portion portion(chunks, part, parts);
    for (size_t chunk = portion.first; chunk < portion.end; ++chunk) {
      const size_t first = chunk * kChunkRows;
      const size_t rows = std::min(kChunkRows, data_.rows - first);
      if (given != nullptr) {
        own = {.gradients = given->gradients + first,
               .curvatures = given->curvatures + first,
               .stride = given->stride};
      } else {
        kernels_.differentiate(objective_, data_, scores, first, rows, own);
      }
      kernels_.round(rounding_, data_, first, rows, own, &cells_[first * units_.layout.lanes],
                     &by_chunk[chunk * terms]);
    }
  });
  std::vector<double> magnitudes(terms);
  for (size_t i = 0; i < by_chunk.size(); ++i) magnitudes[i % terms] += by_chunk[i];
  return magnitudes;
}

bool RowCells::fit_scales(std::vector<double> magnitudes) {
  bool changed = false;
  for (size_t term = 0; term < exponents_.size(); ++term) {
    if (term >= objective_.scores && objective_.gain == GainKind::kNewton) {
      // Curvatures far below the ridge need no finer scale, and on one the ridge could overflow.
      magnitudes[term] =
          std::max(magnitudes[term], 0x1p-30 * start_.ridges[term - objective_.scores]);
    }
    const int needed = std::max(exponent_above(magnitudes[term]), kLeastExponent);
    if (exponents_[term] >= needed && exponents_[term] <= needed + 3) continue;
    exponents_[term] = needed + 1;
    rounding_.factors[term] = power_of_two(bits(term) - exponents_[term]);
    changed = true;
  }
  return changed;
}

void RowCells::describe_units() {
  const auto unit = [&](size_t term) {
    return data_.weight_exponent + exponents_[term] - bits(term);
  };
  const bool newton = objective_.gain == GainKind::kNewton;
  const bool curved = units_.layout.curved;
  std::vector<int> gain_exponents;
  for (size_t score = 0; score < objective_.scores; ++score) {
    const int gradient = unit(score);
    const int curvature = curved ? unit(objective_.scores + score) : 0;
    // D is an integer, times this multiple, times 2^mass.
    const int mass = newton && curved ? curvature : units_.weight_exponent;
    const double multiple = newton && curved ? 1 : (newton ? 2 : 1) + options_.ridge_per_weight;
    units_.scores[score] = {
        .ridge = scaled(start_.ridges[score] / multiple, data_.weight_exponent - mass),
        .gain = (newton ? 0.5 : 1) / multiple,
        .step = 1 / multiple,
        .step_exponent = gradient - mass + start_.shifts[score].step,
        .gradient_exponent = gradient,
        .square = scaled(1, curvature + mass - (2 * gradient))};
    gain_exponents.push_back((newton ? (2 * gradient) - mass : gradient) +
                             start_.shifts[score].gain);
  }
  units_.gain_exponent = std::ranges::max(gain_exponents);
  for (size_t score = 0; score < objective_.scores; ++score)
    units_.scores[score].gain =
        scaled(units_.scores[score].gain, gain_exponents[score] - units_.gain_exponent);
}

std::vector<Moments> RowCells::moments(std::span<const uint32_t> rows, Crew& crew) const {
  const size_t scores = objective_.scores;
  const size_t block = std::max<size_t>(64, 8192 / scores);
  const size_t blocks = std::max<size_t>(1, (rows.size() + block - 1) / block);
  std::vector<Moments> sums(blocks * scores);
  crew.run(blocks, rows.size() * scores, [&](size_t i, size_t /*member*/) {
    const Portion own(rows.size(), i, blocks);
    for (size_t score = 0; score < scores; ++score) {
      sums[(i * scores) + score] =
          sum_moments(rows.subspan(own.first, own.size()), &cells_[score], units_.layout.lanes);
    }
  });
  for (size_t i = scores; i < sums.size(); ++i) sums[i % scores].add(sums[i]);
  sums.resize(scores);
  return sums;
}

bool RowCells::update(const double* scores, const Derivatives* given, Crew& crew) {
  const std::vector<double> magnitudes = fill(scores, given, crew);
  if (!std::ranges::all_of(magnitudes, [](double sum) { return std::isfinite(sum); })) return false;
  if (fit_scales(magnitudes)) {
    fill(scores, given, crew);
    describe_units();
  }
  return true;
}

}  // namespace weald
