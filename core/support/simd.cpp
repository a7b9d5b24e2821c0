#include "support/simd.h"

#include <array>
#include <string>

#include "support/environment.h"
#include "support/error.h"
#include "support/settings.h"

namespace weald {
namespace {

constexpr std::array kNames = {"baseline", "avx2", "avx512"};

InstructionSet best_supported() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return avx512 ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
  }
#endif
  return InstructionSet::kBaseline;
}

}  // namespace

InstructionSet instruction_set() {
  const char* forced = value_of(Variable::kSimd);
  if (*forced == '\0') return best_supported();
  const SettingsReader::Entry entry{.name = "WEALD_SIMD", .value = std::string(forced)};
  const auto set = static_cast<InstructionSet>(entry.choice({kNames.begin(), kNames.end()}));
  if (set > best_supported()) {
    refuse("WEALD_SIMD is ", forced, ", but this CPU supports at most ", name_of(best_supported()));
  }
  return set;
}

const char* name_of(InstructionSet set) { return kNames.at(static_cast<size_t>(set)); }

}  // namespace weald
