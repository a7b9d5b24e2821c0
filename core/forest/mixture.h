#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "forest/neighbours.h"
#include "forest/sorted_leaves.h"

namespace weald {

// A running sum that should reach a level exactly may fall this far short.
inline constexpr double kLevelRounding = 1e-12;

// One row's distribution of a response: that of its listed neighbours, and of any large leaves.
class Mixture {
 public:
  Mixture(std::span<const Neighbour> neighbours, const double* responses) {
    std::vector<std::pair<double, double>> points(neighbours.size());  // a response and its weight
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = {responses[neighbours[i].row], neighbours[i].weight};
    std::ranges::sort(points);
    listed_.responses.reserve(points.size());
    listed_.before.reserve(points.size() + 1);
    for (const auto& [response, weight] : points) {
      listed_.add(response, weight);
      mean_ += response * weight;
    }
    if (!points.empty()) add_part(listed_, 1);
  }

  void add(const SortedLeaf& leaf, double weight) {
    add_part(leaf.steps, weight);
    mean_ += leaf.mean * weight;
  }

  double weight_below_mean() const {
    const double below = std::nextafter(std::min(mean_, greatest_), -kInfinite);
    double weight = 0;
    for (const Part& part : parts_) weight += part.weight_before(count_up_to(part.open, below));
    return weight;
  }

  // Each round halves the part with the most steps that may still hold the answer, and cuts all the
  // others at the same response.
  double quantile(double level) const {
    double answer = greatest_;
    double passed = 0;  // the weight below the answer, in the parts that are ruled out
    for (std::vector<Part> parts = parts_; level < 1 && !parts.empty();) {
      const std::span widest =
          std::ranges::max(parts, {}, [](const Part& part) { return part.open.size(); }).open;
      const double pivot = widest[widest.size() / 2];
      double weight = passed;
      for (Part& part : parts) {
        part.cut = count_up_to(part.open, pivot);
        weight += part.weight_before(part.cut);
      }
      const bool reaches = weight >= level - kLevelRounding;
      if (reaches) answer = pivot;
      size_t kept = 0;
      for (Part part : parts) {
        if (reaches) {
          part.open = part.open.first(part.cut -
                                      (part.cut > 0 && part.open[part.cut - 1] == pivot ? 1 : 0));
        } else {
          part.open = part.open.subspan(part.cut);
          part.before += part.cut;
        }
        passed += part.open.empty() ? part.weight_before(0) : 0;
        parts[kept] = part;
        kept += static_cast<size_t>(!part.open.empty());
      }
      parts.resize(kept);
    }
    return answer;
  }

 private:
  static constexpr double kInfinite = std::numeric_limits<double>::infinity();

  // A stretch of some Steps.
  struct Part {
    double weight_before(size_t step) const { return before[step] * weight; }

    std::span<const double> open;
    const double* before = nullptr;
    double weight = 0;
    size_t cut = 0;
  };

  void add_part(const Steps& steps, double weight) {
    parts_.push_back({.open = steps.responses, .before = steps.before.data(), .weight = weight});
    greatest_ = std::max(greatest_, steps.responses.back());
  }

  Steps listed_;
  std::vector<Part> parts_;
  double mean_ = 0;
  double greatest_ = -kInfinite;
};

}  // namespace weald
