#include "boost/objective.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace weald {
namespace {

// In the order of Loss.
constexpr std::array kNames = {
    "squared_error",   "log_loss", "poisson",  "gamma",    "tweedie",
    "absolute_error",  "quantile", "gaussian", "logistic", "credibility_variance",
    "credibility_std", "user"};

Loss read_loss(const SettingsReader::Entry& entry, const Outputs& outputs) {
  if (outputs.classifies()) {
    if (!entry.empty() && !entry.is("log_loss"))
      entry.refuse("'log_loss' or a function, since y holds classes");
    return Loss::kLogLoss;
  }
  if (entry.is(name_of(Loss::kUser)))
    entry.refuse("the function itself, which a model file does not keep");
  if (entry.empty()) return Loss::kSquaredError;
  return static_cast<Loss>(entry.choice({kNames.begin(), kNames.end() - 1}));
}

std::vector<double> read_levels(const SettingsReader::Entry& entry) {
  const auto* list = entry.get<std::vector<double>>();
  std::vector<double> levels = list != nullptr ? *list : std::vector{entry.real(0.5, 0, 1)};
  if (levels.empty() || !std::ranges::all_of(levels, [](double at) { return at > 0 && at < 1; }) ||
      std::ranges::adjacent_find(levels, std::greater_equal()) != levels.end()) {
    entry.refuse("increasing levels, each above 0 and below 1");
  }
  return levels;
}

}  // namespace

const char* name_of(Loss loss) { return kNames.at(static_cast<size_t>(loss)); }

Objective::Objective(SettingsReader& reader, const Outputs& task, bool is_users)
    : outputs(task), scores(task.count) {
  using enum Loss;
  const SettingsReader::Entry named = reader.take("loss");
  loss = is_users ? kUser : read_loss(named, outputs);
  if (const auto given = reader.take("quantiles"); !given.empty()) {
    if (loss != kQuantile) given.refuse("left unset unless loss is 'quantile'");
    levels = read_levels(given);
  }
  const SettingsReader::Entry power = reader.take("tweedie_power");
  if (const double value = power.real(tweedie_power, 1, 2); value != tweedie_power) {
    if (loss != kTweedie) power.refuse("left at 1.5 unless loss is 'tweedie'");
    if (value == 1 || value == 2)
      power.refuse("above 1 and below 2; the ends are the losses 'poisson' and 'gamma'");
    tweedie_power = value;
  }

  if (!std::ranges::all_of(outputs.classes, [](const Labels& own) { return own.size() == 2; })) {
    link = Link::kSoftmax;
    scores = outputs.width();
  } else if (outputs.classifies() || loss == kLogLoss) {
    link = Link::kLogistic;
  } else if (loss == kPoisson || loss == kGamma || loss == kTweedie) {
    link = Link::kExp;
  } else if (loss == kGaussian || loss == kLogistic) {
    link = Link::kLocationScale;
    scores *= 2;
  } else if (levels.size() > 1) {
    link = Link::kSorted;
    scores *= levels.size();
  }
  if (loss == kAbsoluteError || loss == kQuantile) gain = GainKind::kAbsolute;
  if (loss == kCredibilityVariance) gain = GainKind::kCredibilityVariance;
  if (loss == kCredibilityStd) gain = GainKind::kCredibilityStd;
}

void check_domain(Loss loss, const char* role, const Objective& objective,
                  const Observations& data) {
  const auto require = [&](const char* domain, const auto& holds) {
    const auto bad = std::ranges::find_if_not(data.values, holds);
    if (bad == data.values.end()) return;
    refuse(role, " '", name_of(loss), "' needs y ", domain, ", but row ",
           ((bad - data.values.begin()) % data.rows) + data.first_row, " has ", number_text(*bad));
  };
  if (loss == Loss::kLogLoss && !objective.outputs.classifies())
    require("from 0 to 1", [](double y) { return y >= 0 && y <= 1; });
  if (loss == Loss::kPoisson || loss == Loss::kTweedie)
    require("that is not negative", [](double y) { return y >= 0; });
  if (loss == Loss::kGamma) require("that is positive", [](double y) { return y > 0; });
}

}  // namespace weald
