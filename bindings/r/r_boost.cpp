#include "r_convert.h"

namespace weald::r {

Entries boosting_entries() { return {}; }

}  // namespace weald::r
