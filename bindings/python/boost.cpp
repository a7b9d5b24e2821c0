#include "convert.h"

namespace weald::python {

void bind_boosting(nb::module_ /*module*/) {}

}  // namespace weald::python
