#include "support/environment.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <string>
#include <string_view>

namespace weald {
namespace {

constexpr std::array kVariables = {"WEALD_SIMD", "OMP_NUM_THREADS", "WEALD_CUDA_LIBRARY"};

// A worker may still be reading an earlier value, so none is freed. There is no lock, since a fork
// could leave it held.
struct Copy {
  std::string text;
  const Copy* earlier;
};
std::array<std::atomic<const Copy*>, kVariables.size()> copies;

}  // namespace

void copy_environment() {
  for (size_t i = 0; i < kVariables.size(); ++i) {
    const char* given = std::getenv(kVariables[i]);
    const std::string_view text = given != nullptr ? given : "";
    if (text != value_of(static_cast<Variable>(i)))
      copies[i] = new Copy{.text = std::string(text), .earlier = copies[i]};
  }
}

const char* value_of(Variable variable) {
  const Copy* copy = copies.at(static_cast<size_t>(variable));
  return copy != nullptr ? copy->text.c_str() : "";
}

}  // namespace weald
