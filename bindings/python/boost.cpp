// Fitting boosted models, and what only they can do.

#include <array>

#include "boost/user_loss.h"
#include "convert.h"
#include "model/predict.h"
#include "model/scores.h"

namespace weald::python {
namespace {

using Matrix = nb::ndarray<nb::numpy, double>;

Matrix by_row(std::span<const double> by_column, size_t rows) {
  const size_t columns = by_column.size() / rows;
  return to_numpy(transposed({by_column.begin(), by_column.end()}, columns), {rows, columns});
}

// The host calls loss(y, raw), which returns two tables.
Model fit_with_loss(const BoostRequest& request, nb::handle loss, Threads threads,
                    nb::handle on_progress) {
  const auto fit = run(threads, kBriefWork,
                       [&](Job& job) { return std::make_unique<UserLossFit>(request, job); });
  while (!fit->done()) {
    const auto [rows, y, scores] = fit->question();
    const nb::object answer = loss(by_row(y, rows), by_row(scores, rows));
    const Table& first = nb::cast<const HostTable&>(answer[0]).table;
    const Table& second = nb::cast<const HostTable&>(answer[1]).table;
    run(threads, kBriefWork, [&](Job& job) {
      fit->answer(first, second, job);
      return true;
    });
    if (!on_progress.is_none()) on_progress(fit->rounds());
  }
  return fit->finish();
}

void bind_request(nb::module_& module) {
  // It takes over the forest request, which is of no further use.
  nb::class_<BoostRequest>(module, "Request")
      .def(
          "__init__",
          [](BoostRequest* self, ForestRequest& training, const HostTable& offsets) {
            new (self) BoostRequest{
                .training = std::move(training), .offsets = offsets.table, .evaluation = {}};
          },
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def(
          "locate",
          [](const BoostRequest& self, const Labels& names, size_t columns) {
            const ForestRequest& training = self.training;
            const Schema own{
                .columns = training.x.width(), .names = training.x.names, .categories = {}};
            return (training.presorted ? training.presorted->schema() : own).locate(names, columns);
          })
      .def(
          "evaluate_on",
          [](BoostRequest& self, const HostTable& x, const HostTable& y, const HostTable& weights,
             const HostTable& offsets) {
            self.evaluation.push_back({.x = x.table,
                                       .y = y.table,
                                       .sample_weights = weights.table,
                                       .offsets = offsets.table});
          },
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(),
          nb::keep_alive<1, 5>())
      .def(
          "fit",
          [](const BoostRequest& self, nb::handle loss, Threads threads, nb::handle on_progress) {
            if (!loss.is_none()) return fit_with_loss(self, loss, threads, on_progress);
            return run(
                threads, kBriefWork, [&](Job& job) { return boost(self, job); }, on_progress);
          },
          "loss"_a.none(), "threads"_a.none(), "on_progress"_a.none());
}

// Raw scores, and the rows that they belong to, as rounds are added.
struct Scores {
  const Model& model;
  RowSource source;
  std::vector<double> values;
  size_t rounds;
};

void bind_scores(nb::module_& module) {
  nb::class_<Scores>(module, "Scores")
      .def(
          "__init__",
          [](Scores* self, const Model& model, const HostTable& x, const HostTable& offsets) {
            new (self) Scores{.model = model,
                              .source = RowSource(model.schema, x.table),
                              .values = start_scores(model, offsets.table, x.table.rows),
                              .rounds = 0};
          },
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def(
          "advance",
          [](Scores& self, size_t end, Threads threads) {
            const size_t trees = (end - self.rounds) * self.model.boosting.trees_per_round;
            self.rounds = run(threads, self.source.rows() * trees / 8, [&](Job& job) {
              add_rounds(self.model, self.rounds, end, self.source, self.values, job);
              return end;
            });
          },
          "end"_a, "threads"_a.none())
      .def("raw",
           [](const Scores& self) {
             return to_numpy(self.values, {self.source.rows(), self.model.leaf_width()});
           })
      .def("linked",
           [](const Scores& self) {
             return to_numpy(apply_link(self.model, self.values),
                             {self.source.rows(), self.model.prediction_width()});
           })
      .def("classes", [](const Scores& self) {
        const Outputs& outputs = self.model.outputs;
        return to_numpy(likeliest_classes(outputs, apply_link(self.model, self.values)),
                        {self.source.rows(), outputs.count});
      });
}

}  // namespace

void bind_boosting(nb::module_ module) {
  bind_request(module);
  bind_scores(module);
  module.def("describe", [](const Model& model) {
    // In the order of Link.
    constexpr std::array kLinks = {"identity",       "exp",   "logistic", "softmax",
                                   "location_scale", "sorted"};
    const Boosting& own = model.boosting;
    return nb::make_tuple(kLinks.at(static_cast<size_t>(own.link)), own.base_scores,
                          own.trees_per_round, own.metric, own.history);
  });
}

}  // namespace weald::python
