#include "device/gpu_library.h"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

#include "support/environment.h"

namespace weald::gpu {
namespace {

std::string library_path() {
  if (const char* given = value_of(Variable::kCudaLibrary); *given != '\0') return given;
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&library_path), &own);
  return std::filesystem::path(own.dli_fname).replace_filename("libweald_cuda.so");
}

}  // namespace

bool is_wanted(const SettingsReader::Entry& device) { return device.choice({"cpu", "cuda"}) == 1; }

// The library is never closed, since the CUDA runtime inside it outlives any call.
const void* find_table(const char* name, uint32_t version) {
  const std::string path = library_path();
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw std::runtime_error(
        "device 'cuda' needs weald's CUDA library, which is built when weald is installed with the "
        "nvcc of CUDA 13 on the path: " +
        std::string(dlerror()));
  }
  const void* table = dlsym(library, name);
  if (table == nullptr || *static_cast<const uint32_t*>(table) != version)
    throw std::runtime_error("'" + path + "' is not the CUDA library of this version of weald");
  return table;
}

void check(const char* message) {
  if (message != nullptr) throw std::runtime_error(std::string("device 'cuda': ") + message);
}

}  // namespace weald::gpu
