// Rows as the trees see them, for exports and plots: one matrix, with a level for each category.
#include "convert.h"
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
  x.add(matrix, {}, false);
  model.schema.check(x.table);
  for (const auto& [column, levels] : model.schema.categories)
    x.table.columns[column].labels = std::make_shared<const Labels>(levels.labels());
  return x;
}

}  // namespace

void bind_encoding(nb::class_<Model>& model) {
  model.def("encode", encode)
      .def("decode", decode)
      .def_prop_ro("categories", [](const Model& self) {
        std::map<size_t, Labels> labels;
        for (const auto& [column, levels] : self.schema.categories)
          labels[column] = levels.labels();
        return labels;
      });
}

}  // namespace weald::python
