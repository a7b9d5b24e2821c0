#include "support/cpus.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "support/environment.h"

namespace weald {
namespace {

constexpr long long kUnlimited = std::numeric_limits<long long>::max();

long long affinity() {
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
#endif
  return std::thread::hardware_concurrency();
}

// An absent quota is "max" in v2, which fails to parse, and -1 in v1.
long long group_quota(const std::filesystem::path& group, bool version_2) {
  long long quota = 0;
  long long period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : kUnlimited;
}

// Lines of /proc/self/cgroup read "id:controllers:path". A quota on any ancestor binds too.
long long cgroup_quota(const std::filesystem::path& root) {
  long long least = kUnlimited;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (getline(groups, id, ':') && getline(groups, controllers, ':') && getline(groups, path)) {
    const bool version_2 = controllers.empty();
    if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    least = std::min(least, group_quota(group, version_2));
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      least = std::min(least, group_quota(group /= part, version_2));
    }
  }
  return least;
}

long long openmp_limit() {
  const long long limit = std::strtoll(value_of(Variable::kThreads), nullptr, 10);
  return limit > 0 ? limit : kUnlimited;
}

}  // namespace

long long available_cpus(const std::filesystem::path& root) {
  return std::max(1LL, std::min({affinity(), cgroup_quota(root), openmp_limit()}));
}

}  // namespace weald
