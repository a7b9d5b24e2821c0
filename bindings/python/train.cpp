// Presorting and fitting.
#include "forest/train.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/shared_ptr.h>

#include "convert.h"
#include "forest/permutation_test.h"

namespace weald::python {

void bind_frame(nb::module_& module) {
  nb::class_<Frame>(module, "Frame")
      .def_prop_ro("rows", &Frame::rows)
      .def_prop_ro("columns", &Frame::columns)
      .def_prop_ro("names", [](const Frame& self) { return self.schema().names; })
      .def(
          "decode",
          [](const Frame& self, const std::optional<std::vector<size_t>>& positions) {
            const Table table = self.decode();
            return HostTable{.table = positions && !table.sparse ? table.select(*positions) : table,
                             .arrays = {}};
          },
          "positions"_a.none());
  module.def(
      "presort",
      [](const HostTable& x, const Setting& categorical, Threads threads) {
        return std::const_pointer_cast<Frame>(
            run(threads, kBriefWork, [&](Job& job) { return presort(x.table, categorical, job); }));
      },
      "x"_a, "categorical"_a.none(), "threads"_a.none());
}

void bind_training(nb::module_& module) {
  // A request takes over the columns of x, which is of no further use.
  nb::class_<ForestRequest>(module, "Request")
      .def(
          "__init__",
          [](ForestRequest* self, HostTable& x, const HostTable& y, const HostTable& sample_weights,
             const HostTable& groups, const std::shared_ptr<Frame>& presorted,
             const std::shared_ptr<Model>& earlier, const std::string& kind,
             const Labels& class_types, const Settings& settings) {
            new (self) ForestRequest{.kind = kind,
                                     .x = std::move(x.table),
                                     .presorted = presorted,
                                     .y = y.table,
                                     .sample_weights = sample_weights.table,
                                     .groups = groups.table,
                                     .class_types = class_types,
                                     .settings = settings,
                                     .bags = {},
                                     .earlier = earlier};
          },
          "x"_a, "y"_a, "sample_weights"_a, "groups"_a, "presorted"_a.none(), "earlier"_a.none(),
          "kind"_a, "class_types"_a, "settings"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(),
          nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>())
      .def("draw_bags",
           [](ForestRequest& self, const std::function<HostTable(size_t, size_t)>& sampler) {
             self.bags = draw_bags(
                 self, [&](size_t tree, size_t rows) { return sampler(tree, rows).table.read(0); });
           })
      .def(
          "fit",
          [](const ForestRequest& self, Threads threads, nb::handle on_progress) {
            return run(
                threads, kBriefWork, [&](Job& job) { return Training(self, job).fit(job); },
                on_progress);
          },
          "threads"_a.none(), "on_progress"_a.none())
      .def(
          "pruning_path",
          [](const ForestRequest& self, Threads threads) {
            PruningPath path = run(threads, kBriefWork,
                                   [&](Job& job) { return Training(self, job).pruning_path(job); });
            return nb::make_tuple(to_numpy(std::move(path.alphas)),
                                  to_numpy(std::move(path.impurities)));
          },
          "threads"_a.none())
      .def(
          "permutation_test",
          [](const ForestRequest& self, int64_t permutations, Threads threads,
             nb::handle on_progress) {
            PermutationTest test = run(
                threads, kBriefWork,
                [&](Job& job) { return permutation_test(self, permutations, job); }, on_progress);
            return nb::make_tuple(test.score, test.score_p_value,
                                  to_numpy(std::move(test.null_scores)),
                                  to_numpy(std::move(test.importances)),
                                  to_numpy(std::move(test.importance_p_values)), test.bias);
          },
          "permutations"_a, "threads"_a.none(), "on_progress"_a.none());
}

}  // namespace weald::python
