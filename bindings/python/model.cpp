// What a model says of itself, and its storage.
#include "convert.h"
#include "forest/impurity_importance.h"
#include "forest/members.h"
#include "forest/out_of_bag.h"
#include "forest/shap.h"
#include "model/export_text.h"
#include "model/export_treelite.h"
#include "model/format.h"
#include "model/predict.h"
#include "model/strip.h"
#include "model/tree_table.h"

namespace weald::python {
namespace {

constexpr size_t kNodeBytes = 16;  // in a file, about

size_t count_nodes(const Model& model) {
  size_t nodes = 0;
  for (const Member& member : model.members) nodes += member.tree->nodes();
  return nodes;
}

nb::bytes to_bytes(const Model& model) {
  const std::string bytes =
      run({}, count_nodes(model), [&](Job& job) { return saved_bytes(model, job); });
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

void bind_description(nb::class_<Model>& model) {
  model.def_ro("kind", &Model::kind)
      .def_ro("class_types", &Model::class_types)
      .def_ro("settings", &Model::settings)
      .def_prop_ro("columns", [](const Model& self) { return self.schema.columns; })
      .def_prop_ro("names", [](const Model& self) { return self.schema.names; })
      .def_prop_ro("outputs", [](const Model& self) { return self.outputs.count; })
      .def_prop_ro("classes", [](const Model& self) { return self.outputs.classes; })
      .def_prop_ro("trees", [](const Model& self) { return self.members.size(); })
      .def_prop_ro("nodes", count_nodes)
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
      .def_prop_ro("oob_bias", [](const Model& self) { return self.out_of_bag.bias; })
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
      .def_prop_ro("depth", [](const Model& self) { return self.members[0].tree->depth(); })
      .def("single_tree", single_tree)
      .def("export_text", export_text)
      .def("treelite_trees",
           [](const Model& self, size_t first, size_t end, const LevelCodes& codes,
              const std::vector<size_t>& classes) {
             const std::string bytes =
                 run({}, 0, [&](Job&) { return treelite_trees(self, first, end, codes, classes); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("expected_values", [](const Model& self) { return to_numpy(expected_values(self)); })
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
        nb::dict sets;
        for (size_t node = 0; node < nodes; ++node) {
          if (!table.left_levels[node].empty()) sets[nb::int_(node)] = table.left_levels[node];
        }
        columns["left_levels"] = sets;
        columns["missing"] = to_numpy(std::move(table.missing));
        columns["gain"] = to_numpy(std::move(table.gain));
        columns["weight"] = to_numpy(std::move(table.weight));
        columns["value"] = to_numpy(std::move(table.value), {nodes, self.leaf_width()});
        return columns;
      });
}

void bind_storage(nb::module_& module, nb::class_<Model>& model) {
  model.def("__getstate__", to_bytes)
      .def("__setstate__",
           [](Model* self, const nb::bytes& bytes) {
             const std::string_view view(bytes.c_str(), bytes.size());
             new (self) Model(run({}, view.size() / kNodeBytes,
                                  [&](Job& job) { return deserialize(view, job); }));
           })
      // A model never changes, so a copy shares it, and keeps what a pickle would leave out.
      .def("__deepcopy__", [](const nb::object& self, nb::handle /*memo*/) { return self; })
      .def("stripped", stripped, nb::call_guard<nb::gil_scoped_release>())
      .def("save", [](const Model& self, const std::filesystem::path& path) {
        run({}, count_nodes(self), [&](Job& job) {
          save(self, path, job);
          return true;
        });
      });
  module.def("merge", [](const std::vector<const Model*>& models) { return merge(models); });
  module.def("load", [](const std::filesystem::path& path) {
    return run({}, std::filesystem::file_size(path) / kNodeBytes,
               [&](Job& job) { return load(path, job); });
  });
}

}  // namespace weald::python
