// Everything that scores or explains rows.
#include "model/predict.h"

#include "convert.h"
#include "device/gpu_predict.h"
#include "forest/intervals.h"
#include "forest/neighbours.h"
#include "forest/out_of_bag.h"
#include "forest/permutation_importance.h"
#include "forest/quantiles.h"
#include "forest/shap.h"
#include "model/decision_paths.h"
#include "support/error.h"

namespace weald::python {
namespace {

size_t walks(const Model& model, const HostTable& x) { return x.table.rows * model.members.size(); }

}  // namespace

void bind_prediction(nb::class_<Model>& model) {
  model
      .def(
          "predict",
          [](const Model& self, const HostTable& x, Threads threads) {
            return to_numpy(
                run(threads, walks(self, x), [&](Job& job) { return predict(self, x.table, job); }),
                {x.table.rows, self.prediction_width()});
          },
          "x"_a, "threads"_a.none())
      .def_prop_ro("width", [](const Model& self) { return self.outputs.width(); })
      .def(
          "predict_on_gpu",
          [](const Model& self, const HostTable& x,
             const nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cuda>& means) {
            if (!x.table.on_gpu || means.shape(0) != x.table.rows ||
                means.shape(1) != self.outputs.width())
              refuse("the result does not fit X and the model");
            run({}, kBriefWork, [&](Job& job) {
              gpu::predict(self, x.table, {.means = means.data(), .votes = nullptr}, job);
              return true;
            });
          },
          "x"_a, "means"_a.noconvert())
      .def(
          "classify",
          [](const Model& self, const HostTable& x, Threads threads) {
            const auto work = [&](Job& job) { return classify(self, x.table, job); };
            return to_numpy(run(threads, walks(self, x), work), {x.table.rows, self.outputs.count});
          },
          "x"_a, "threads"_a.none())
      .def(
          "apply",
          [](const Model& self, const HostTable& x, Threads threads) {
            return to_numpy(
                run(threads, walks(self, x), [&](Job& job) { return apply(self, x.table, job); }),
                {x.table.rows, self.members.size()});
          },
          "x"_a, "threads"_a.none())
      .def(
          "decision_paths",
          [](const Model& self, const HostTable& x, Threads threads) {
            DecisionPaths paths = run(threads, walks(self, x),
                                      [&](Job& job) { return decision_paths(self, x.table, job); });
            return nb::make_tuple(to_numpy(std::move(paths.nodes)),
                                  to_numpy(std::move(paths.row_starts)),
                                  to_numpy(std::move(paths.tree_starts)));
          },
          "x"_a, "threads"_a.none());
}

void bind_uncertainty(nb::class_<Model>& model) {
  model
      .def(
          "quantiles",
          [](const Model& self, const HostTable& x, const std::vector<double>& levels,
             bool out_of_bag, Threads threads) {
            const auto work = [&](Job& job) {
              return quantiles(self, x.table, levels, {.out_of_bag = out_of_bag}, job).values;
            };
            return to_numpy(run(threads, kBriefWork, work),
                            {x.table.rows, self.outputs.count, levels.size()});
          },
          "x"_a, "levels"_a, "out_of_bag"_a, "threads"_a.none())
      .def(
          "intervals",
          [](const Model& self, const HostTable& x, double coverage, Threads threads) {
            const auto work = [&](Job& job) {
              return predict_intervals(self, x.table, coverage, job);
            };
            return to_numpy(run(threads, kBriefWork, work), {x.table.rows, 2});
          },
          "x"_a, "coverage"_a, "threads"_a.none())
      .def(
          "forest_weights",
          [](const Model& self, const HostTable& x, Threads threads) {
            ForestWeights found = run(threads, kBriefWork,
                                      [&](Job& job) { return forest_weights(self, x.table, job); });
            return nb::make_tuple(to_numpy(std::move(found.weights)),
                                  to_numpy(std::move(found.columns)),
                                  to_numpy(std::move(found.row_starts)), found.training_rows);
          },
          "x"_a, "threads"_a.none());
}

void bind_explanation(nb::class_<Model>& model) {
  model
      .def(
          "shap_values",
          [](const Model& self, const HostTable& x, Threads threads) {
            const auto work = [&](Job& job) { return shap_values(self, x.table, job); };
            return to_numpy(run(threads, kBriefWork, work),
                            {x.table.rows, self.schema.columns, self.leaf_width()});
          },
          "x"_a, "threads"_a.none())
      .def(
          "oob_curve",
          [](const Model& self, const HostTable& x, const HostTable& y, Threads threads) {
            OutOfBagCurve found = run(threads, kBriefWork, [&](Job& job) {
              return out_of_bag_curve(self, x.table, Target(y.table), job);
            });
            return nb::make_tuple(to_numpy(std::move(found.errors)), found.bias);
          },
          "x"_a, "y"_a, "threads"_a.none())
      .def(
          "oob_importance",
          [](const Model& self, const HostTable& x, const HostTable& y, Threads threads) {
            PermutationImportance found = run(threads, kBriefWork, [&](Job& job) {
              return permutation_importance(self, x.table, Target(y.table), job);
            });
            return nb::make_tuple(to_numpy(std::move(found.mean)),
                                  to_numpy(std::move(found.standard_error)), found.bias);
          },
          "x"_a, "y"_a, "threads"_a.none());
}

}  // namespace weald::python
