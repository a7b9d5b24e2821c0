// weald._core. It converts arguments, results and errors, and does nothing else.
#include "convert.h"
#include "grow/options.h"
#include "support/cpus.h"
#include "support/environment.h"
#include "support/simd.h"

namespace {

void translate_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    errno = error.code().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path1().c_str());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, "out of memory");
  }
}

}  // namespace

NB_MODULE(_core, module) {
  using namespace weald;
  using namespace weald::python;
  nb::register_exception_translator(translate_errors);
  bind_table(module);
  bind_frame(module);
  nb::class_<Model> model(module, "Model");
  bind_description(model);
  bind_encoding(model);
  bind_prediction(model);
  bind_uncertainty(model);
  bind_explanation(model);
  bind_storage(module, model);
  bind_training(module);
  bind_streaming(module);
  bind_abc(module.def_submodule("abc"));
  bind_boosting(module.def_submodule("boost"));
  bind_spark(module.def_submodule("spark"));
  module.def("number_text", number_text);
  module.def("parse_number", [](const std::string& text) { return parse_number(text); });
  module.def("count_candidates", count_candidates, "max_features"_a.none(), "columns"_a);
  module.def("available_cpus", [](const std::filesystem::path& root) {
    copy_environment();
    return available_cpus(root);
  });
  module.def("instruction_set", [] {
    copy_environment();
    return name_of(instruction_set());
  });
}
