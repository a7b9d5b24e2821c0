#include "r_convert.h"

namespace weald::r {

Entries abc_entries() { return {}; }

}  // namespace weald::r
