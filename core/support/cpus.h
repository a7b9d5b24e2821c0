// How many CPUs this process may use right now.
#pragma once

#include <filesystem>

namespace weald {

// The least of the affinity mask, the cgroup quota (v1 or v2) and OMP_NUM_THREADS. `root` is where
// to look for proc/ and sys/.
long long available_cpus(const std::filesystem::path& root = "/");

}  // namespace weald
