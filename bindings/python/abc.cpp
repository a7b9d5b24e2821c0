#include "convert.h"

namespace weald::python {

void bind_abc(nb::module_ /*module*/) {}

}  // namespace weald::python
