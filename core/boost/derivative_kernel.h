// Each loss's derivatives, and their rounding into cells. The compiler vectorises these loops.
#pragma once

#include <array>
#include <numbers>

#include "boost/boost_kernels.h"
#include "support/exponential.h"
#include "support/fixed_point.h"

WEALD_KERNELS_BEGIN

// One output's rows, from its first score on.
struct OutputRows {
  const double* y;
  const double* raw;
  size_t raw_stride;
  double* gradients;
  double* curvatures;
  size_t stride;
  size_t rows;
  int unit;  // of y, as a power of two; see ScoreShift
};

struct Slope {
  double gradient;
  double curvature;
};

template <class Formula>
WEALD_INLINE void each_row(const OutputRows& own, size_t score, const Formula& formula) {
  const double* __restrict y = own.y;
  const double* __restrict raw = own.raw + (score * own.raw_stride);
  double* __restrict gradients = own.gradients + (score * own.stride);
  double* __restrict curvatures = own.curvatures + (score * own.stride);
  for (size_t i = 0; i < own.rows; ++i) {
    const Slope slope = formula(y[i], raw[i], i);
    gradients[i] = slope.gradient;
    curvatures[i] = slope.curvature;
  }
}

inline void differentiate_softmax(const OutputRows& own, size_t classes) {
  std::array<double, kChunkRows> top;
  std::array<double, kChunkRows> sums{};
  std::copy_n(own.raw, own.rows, top.begin());
  for (size_t k = 1; k < classes; ++k) {
    const double* raw = own.raw + (k * own.raw_stride);
    for (size_t i = 0; i < own.rows; ++i) top[i] = larger(top[i], raw[i]);
  }
  for (size_t k = 0; k < classes; ++k) {
    const double* __restrict raw = own.raw + (k * own.raw_stride);
    double* __restrict odds = own.gradients + (k * own.stride);
    for (size_t i = 0; i < own.rows; ++i) sums[i] += odds[i] = exponential(raw[i] - top[i]);
  }
  for (size_t i = 0; i < own.rows; ++i) sums[i] = 1 / sums[i];
  for (size_t k = 0; k < classes; ++k) {
    double* __restrict gradients = own.gradients + (k * own.stride);
    double* __restrict curvatures = own.curvatures + (k * own.stride);
    for (size_t i = 0; i < own.rows; ++i) {
      const double chance = gradients[i] * sums[i];
      gradients[i] = chance - (own.y[i] == static_cast<double>(k) ? 1.0 : 0.0);
      curvatures[i] = chance * (1 - chance);
    }
  }
}

// The curvatures are Fisher information.
inline void differentiate_likelihood(const OutputRows& own, bool gaussian) {
  // A scale of 1e-100 units, whose inverse can still be squared.
  const double least_raw =
      own.unit > 332 ? power_of_two(own.unit - 332) : larger(-700.0, (own.unit - 332) * 0.693);
  const double unit = power_of_two(own.unit);
  const double scale_unit = larger(unit, 1.0);
  constexpr double kPi = std::numbers::pi;
  std::array<double, kChunkRows> per_scale;
  std::array<double, kChunkRows> growth;  // of the scale's logarithm with its raw score
  std::array<double, kChunkRows> errors;  // in scales
  std::array<double, kChunkRows> pulls;
  for (size_t i = 0; i < own.rows; ++i) {
    const double raw = larger(own.raw[own.raw_stride + i], least_raw);
    const double inverse = 1 / softplus(raw);
    per_scale[i] = inverse * unit;
    growth[i] = sigmoid(raw) * inverse * scale_unit;
    pulls[i] = errors[i] = (own.y[i] - own.raw[i]) * inverse;
  }
  if (!gaussian) {
    for (size_t i = 0; i < own.rows; ++i) pulls[i] = (2 * sigmoid(errors[i])) - 1;
  }
  const double location = gaussian ? 1 : 1.0 / 3;
  const double scale = gaussian ? 2 : ((kPi * kPi) + 3) / 9;
  each_row(own, 0, [&](double /*y*/, double /*raw*/, size_t i) {
    return Slope{-pulls[i] * per_scale[i], location * per_scale[i] * per_scale[i]};
  });
  each_row(own, 1, [&](double /*y*/, double /*raw*/, size_t i) {
    return Slope{(1 - (errors[i] * pulls[i])) * growth[i], scale * growth[i] * growth[i]};
  });
}

inline void differentiate_output(const Objective& objective, const OutputRows& own) {
  using enum Loss;
  const Loss loss = objective.loss;
  const double per_unit = power_of_two(-own.unit);
  if (loss == kSquaredError) {
    each_row(own, 0, [twice = 2 * per_unit](double y, double raw, size_t) {
      return Slope{twice * (raw - y), 2};
    });
  } else if (loss == kLogLoss) {
    each_row(own, 0, [](double y, double raw, size_t) {
      const double mean = sigmoid(raw);
      return Slope{mean - y, mean * (1 - mean)};
    });
  } else if (loss == kPoisson) {
    each_row(own, 0, [](double y, double raw, size_t) {
      const double mean = exponential(raw);
      return Slope{mean - y, mean};
    });
  } else if (loss == kGamma) {
    each_row(own, 0, [](double y, double raw, size_t) {
      const double ratio = y * exponential(-raw);
      return Slope{2 * (1 - ratio), 2 * ratio};
    });
  } else if (loss == kTweedie) {
    each_row(own, 0, [power = objective.tweedie_power](double y, double raw, size_t) {
      const double rising = exponential((2 - power) * raw);
      const double falling = y * exponential((1 - power) * raw);
      return Slope{2 * (rising - falling), 2 * (((2 - power) * rising) + ((power - 1) * falling))};
    });
  } else if (objective.gain == GainKind::kAbsolute) {
    // A row that is met exactly pulls neither way, or ties could hide every split.
    for (size_t score = 0; score < objective.levels.size(); ++score) {
      each_row(own, score, [level = objective.levels[score]](double y, double raw, size_t) {
        return Slope{(y > raw ? -level : 0.0) + (y < raw ? 1 - level : 0.0), 1};
      });
    }
  } else if (objective.link == Link::kLocationScale) {
    differentiate_likelihood(own, loss == kGaussian);
  } else {
    each_row(own, 0, [per_unit](double y, double raw, size_t) {
      const double error = (raw - y) * per_unit;
      return Slope{error, error * error};
    });
  }
}

inline void differentiate(const Objective& objective, const Observations& data,
                          const double* scores, size_t first, size_t rows, const Derivatives& out) {
  for (size_t output = 0, score = 0; output < objective.outputs.count; ++output) {
    const OutputRows own{.y = data.column(output) + first,
                         .raw = scores + (score * data.rows) + first,
                         .raw_stride = data.rows,
                         .gradients = out.gradients + (score * out.stride),
                         .curvatures = out.curvatures + (score * out.stride),
                         .stride = out.stride,
                         .rows = rows,
                         .unit = data.unit_exponents[output]};
    if (objective.link == Link::kSoftmax) {
      differentiate_softmax(own, objective.outputs.classes[output].size());
      score += objective.outputs.classes[output].size();
    } else {
      differentiate_output(objective, own);
      score += objective.scores_per_output();
    }
  }
}

WEALD_INLINE uint64_t nearest_integer(double value) {
  return as<uint64_t>(value + kSignedRounder) - as<uint64_t>(kSignedRounder);
}

using ChunkLane = std::array<uint64_t, kChunkRows>;

// No term rounds to less than `least`. Returns the weighted sum of the terms' magnitudes, which is
// added in the same order at any vector width.
inline double round_lane(const double* __restrict terms, double added, double factor, double least,
                         const Observations& data, size_t first, size_t rows, ChunkLane& lane) {
  std::array<double, kChunkRows> sizes;
  if (data.weights.empty()) {
    for (size_t i = 0; i < rows; ++i) {
      sizes[i] = __builtin_fabs(terms[i] + added);
      lane[i] = nearest_integer(larger((terms[i] + added) * factor, least));
    }
  } else {
    // A whole weight multiplies the rounded term, and so acts exactly as copies do.
    const double* __restrict weights = &data.weights[first];
    const bool whole = data.whole_weights;
    for (size_t i = 0; i < rows; ++i) {
      const double term = weights[i] > 0 ? terms[i] + added : 0.0;
      const double one = larger(term * (whole ? 1.0 : weights[i]) * factor, least);
      sizes[i] = __builtin_fabs(term) * weights[i];
      lane[i] =
          nearest_integer(((one + kSignedRounder) - kSignedRounder) * (whole ? weights[i] : 1.0));
    }
  }
  std::fill(sizes.begin() + static_cast<ptrdiff_t>(rows), sizes.end(), 0.0);
  for (size_t half = kChunkRows / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) sizes[i] += sizes[half + i];
  }
  return sizes[0];
}

inline void round_chunk(const Rounding& rounding, const Observations& data, size_t first,
                        size_t rows, const Derivatives& in, int64_t* cells, double* magnitudes) {
  const CellLayout& layout = rounding.layout;
  auto* __restrict out = reinterpret_cast<uint64_t*>(cells);
  ChunkLane weights;
  ChunkLane lane;
  const auto round_term = [&](size_t term) {
    const bool is_gradient = term < layout.scores;
    const size_t score = term % layout.scores;
    magnitudes[term] =
        round_lane((is_gradient ? in.gradients : in.curvatures) + (score * in.stride),
                   is_gradient ? 0 : rounding.added[score], rounding.factors[term],
                   is_gradient ? -kRounder : 1, data, first, rows, lane);
  };
  if (data.weights.empty()) {
    weights.fill(1);
  } else {
    for (size_t i = 0; i < rows; ++i)
      weights[i] = nearest_integer(larger(data.weights[first + i] * rounding.weight_factor, 1.0));
  }
  if (layout.lanes == 2) {
    if (layout.curved) {
      round_term(1);
      for (size_t i = 0; i < rows; ++i) weights[i] |= lane[i] << layout.shared_bits;
    }
    round_term(0);
    for (size_t i = 0; i < rows; ++i) {
      out[2 * i] = lane[i];
      out[(2 * i) + 1] = weights[i];
    }
    return;
  }
  const size_t lanes = layout.lanes;
  for (size_t term = 0; term <= layout.weight_lane(); ++term) {
    const bool is_weight = term == layout.weight_lane();
    if (!is_weight) round_term(term);
    const ChunkLane& from = is_weight ? weights : lane;
    for (size_t i = 0; i < rows; ++i) out[(i * lanes) + term] = from[i];
  }
}

WEALD_KERNELS_END
