// Rows as the trees see them, for exports and plots: one matrix, with a level for each category.
#include "convert.h"
#include "frame/input_warnings.h"
#include "model/row_source.h"

namespace weald::python {
namespace {

auto encode(const Model& model, const HostTable& x) {
  const RowSource source(model.schema, x.table);
  const size_t columns = model.schema.columns;
  std::vector<double> values(x.table.rows * columns);
  run({}, values.size(), [&](Job& job) {
    source.copy(0, x.table.rows, {values.data(), columns, 1}, job);
    return true;
  });
  return to_numpy(std::move(values), {x.table.rows, columns});
}

HostTable decode(const Model& model, const HostArray& matrix) {
  HostTable x{.table = {.rows = matrix.shape(0), .columns = {}, .names = {}}, .arrays = {}};
  x.add(matrix, {}, "plain");
  model.schema.check(x.table);
  for (size_t column = 0; column < model.schema.columns; ++column)
    model.schema.annotate(column, x.table.columns[column]);
  return x;
}

}  // namespace

void bind_encoding(nb::class_<Model>& model) {
  model.def("encode", encode)
      .def("decode", decode)
      .def("input_warnings",
           [](const Model& self, const HostTable& x) {
             return input_warnings(self.schema, x.table);
           })
      .def("value_text", [](const Model& self, size_t column,
                            double value) { return self.schema.value_text(column, value); })
      .def_prop_ro("scales",
                   [](const Model& self) {
                     std::map<size_t, std::string> kinds;
                     for (const auto& [column, scale] : self.schema.scales)
                       kinds[column] = kColumnKindNames.at(static_cast<size_t>(scale.kind));
                     return kinds;
                   })
      .def_prop_ro("categories", [](const Model& self) {
        std::map<size_t, std::vector<std::optional<std::string>>> labels;
        for (size_t column = 0; column < self.schema.columns; ++column) {
          const Levels* levels = self.schema.levels_of(column);
          if (levels == nullptr) continue;
          auto& own = labels[column];
          own.assign(levels->labels().begin(), levels->labels().end());
          for (size_t level = 0; level < own.size(); ++level) {
            if (levels->is_forgotten(level)) own[level].reset();
          }
        }
        return labels;
      });
}

}  // namespace weald::python
