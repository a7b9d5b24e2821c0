// weald._core. It converts arguments, results and errors, and does nothing else.
#include "convert.h"
#include "forest/impurity_importance.h"
#include "forest/out_of_bag.h"
#include "forest/train.h"
#include "model/format.h"
#include "model/predict.h"
#include "model/tree_table.h"
#include "support/cpus.h"
#include "support/simd.h"

namespace weald::python {
namespace {

using namespace nb::literals;

size_t walks(const Model& model, const HostTable& x) { return x.table.rows * model.members.size(); }

nb::bytes to_bytes(const Model& model) {
  const std::string bytes = run({}, 0, [&](Job&) { return serialize(model); });
  return nb::bytes(bytes.data(), bytes.size());
}

void translate_file_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path1().c_str());
  }
}

void bind_table(nb::module_& module) {
  nb::class_<HostTable>(module, "Table")
      .def(
          "__init__",
          [](HostTable* self, size_t rows, Labels names) {
            new (self) HostTable{.table = {.rows = rows, .columns = {}, .names = std::move(names)},
                                 .arrays = {}};
          },
          "rows"_a, "names"_a)
      .def("add", &HostTable::add, "values"_a, "labels"_a = nb::none());
}

void bind_description(nb::class_<Model>& model) {
  model.def_ro("kind", &Model::kind)
      .def_ro("class_types", &Model::class_types)
      .def_ro("settings", &Model::settings)
      .def_prop_ro("columns", [](const Model& self) { return self.schema.columns; })
      .def_prop_ro("names", [](const Model& self) { return self.schema.names; })
      .def_prop_ro("outputs", [](const Model& self) { return self.outputs.count; })
      .def_prop_ro("classes", [](const Model& self) { return self.outputs.classes; })
      .def_prop_ro("trees", [](const Model& self) { return self.members.size(); })
      .def_prop_ro("nodes",
                   [](const Model& self) {
                     size_t nodes = 0;
                     for (const Member& member : self.members) nodes += member.tree->nodes();
                     return nodes;
                   })
      .def_prop_ro("categorical_columns",
                   [](const Model& self) {
                     std::vector<size_t> columns;
                     columns.reserve(self.schema.categories.size());
                     for (const auto& [column, levels] : self.schema.categories)
                       columns.push_back(column);
                     return columns;
                   })
      .def_prop_ro("oob_score", [](const Model& self) { return self.out_of_bag.score; })
      .def_prop_ro("oob_unscored_rows",
                   [](const Model& self) { return self.out_of_bag.unscored_rows; })
      .def("oob_predictions",
           [](const Model& self) {
             const size_t width = self.outputs.width();
             return to_numpy(self.out_of_bag.predictions,
                             {self.out_of_bag.predictions.size() / width, width});
           })
      .def("oob_classes",
           [](const Model& self) {
             const std::vector<double>& probabilities = self.out_of_bag.predictions;
             return to_numpy(likeliest_classes(self.outputs, probabilities),
                             {probabilities.size() / self.outputs.width(), self.outputs.count});
           })
      .def("locate", [](const Model& self, const Labels& names,
                        size_t columns) { return self.schema.locate(names, columns); })
      .def("impurity_importance",
           [](const Model& self) { return to_numpy(impurity_importance(self)); })
      .def(
          "drawn_rows",
          [](const Model& self, Threads threads) {
            nb::list bags;
            for (auto& rows :
                 run(threads, kBriefWork, [&](Job& job) { return drawn_rows(self, job); })) {
              bags.append(to_numpy(std::move(rows)));
            }
            return bags;
          },
          "threads"_a.none())
      .def("tree_table", [](const Model& self, size_t member) {
        TreeTable table(self, member);
        const size_t nodes = table.left.size();
        nb::dict columns;
        columns["depth"] = to_numpy(std::move(table.depth));
        columns["left"] = to_numpy(std::move(table.left));
        columns["right"] = to_numpy(std::move(table.right));
        columns["feature"] = to_numpy(std::move(table.feature));
        columns["threshold"] = to_numpy(std::move(table.threshold));
        columns["left_levels"] = table.left_levels;
        columns["missing"] = to_numpy(std::move(table.missing));
        columns["gain"] = to_numpy(std::move(table.gain));
        columns["weight"] = to_numpy(std::move(table.weight));
        columns["value"] = to_numpy(std::move(table.value), {nodes, self.outputs.width()});
        return columns;
      });
}

void bind_prediction(nb::class_<Model>& model) {
  model
      .def(
          "predict",
          [](const Model& self, const HostTable& x, Threads threads) {
            return to_numpy(
                run(threads, walks(self, x), [&](Job& job) { return predict(self, x.table, job); }),
                {x.table.rows, self.outputs.width()});
          },
          "x"_a, "threads"_a.none())
      .def(
          "classify",
          [](const Model& self, const HostTable& x, Threads threads) {
            const auto work = [&](Job& job) {
              return likeliest_classes(self.outputs, predict(self, x.table, job));
            };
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

void bind_storage(nb::module_& module, nb::class_<Model>& model) {
  model.def("__getstate__", to_bytes)
      .def("__setstate__",
           [](Model* self, const nb::bytes& bytes) {
             new (self) Model(deserialize({bytes.c_str(), bytes.size()}));
           })
      .def("save", save, nb::call_guard<nb::gil_scoped_release>());
  module.def("load", load, nb::call_guard<nb::gil_scoped_release>());
}

void bind_training(nb::module_& module) {
  module.def(
      "train_forest",
      [](const std::string& kind, const HostTable& x, const HostTable& y,
         const HostTable& sample_weights, const Labels& class_types, const Settings& settings,
         const Model* earlier, Threads threads, nb::handle on_progress) {
        const ForestRequest request{.kind = kind,
                                    .x = x.table,
                                    .y = y.table,
                                    .sample_weights = sample_weights.table,
                                    .class_types = class_types,
                                    .settings = settings,
                                    .earlier = earlier};
        return run(
            threads, kBriefWork, [&](Job& job) { return train_forest(request, job); }, on_progress);
      },
      "kind"_a, "x"_a, "y"_a, "sample_weights"_a, "class_types"_a, "settings"_a, "earlier"_a.none(),
      "threads"_a.none(), "on_progress"_a.none());
}

}  // namespace
}  // namespace weald::python

NB_MODULE(_core, module) {
  using namespace weald;
  using namespace weald::python;
  nb::register_exception_translator(translate_file_errors);
  bind_table(module);
  nb::class_<Model> model(module, "Model");
  bind_description(model);
  bind_prediction(model);
  bind_storage(module, model);
  bind_training(module);
  module.def("number_text", number_text);
  module.def("available_cpus", available_cpus);
  module.def("instruction_set", [] { return name_of(instruction_set()); });
}
