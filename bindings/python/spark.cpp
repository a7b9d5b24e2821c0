#include "convert.h"

namespace weald::python {

void bind_spark(nb::module_ /*module*/) {}

}  // namespace weald::python
