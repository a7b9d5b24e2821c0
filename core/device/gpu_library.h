// Finds the optional CUDA library, and turns its messages into exceptions.
#pragma once

#include <cstdint>
#include <memory>

#include "support/settings.h"

namespace weald::gpu {

// Reads the setting `device`.
bool is_wanted(const SettingsReader::Entry& device);

// The library is the file that WEALD_CUDA_LIBRARY names, or else libweald_cuda.so beside this one.
const void* find_table(const char* name, uint32_t version);

template <class Api>
const Api& find_api() {
  return *static_cast<const Api*>(find_table(Api::kName, Api::kVersion));
}

// Throws if a call returned a message.
void check(const char* message);

// Owns something in the library. Dropping it can only repeat a failure that was reported already.
template <class T>
using Handle = std::unique_ptr<T, const char* (*)(T*)>;

template <class T, class From>
Handle<T> create(const char* (*make)(const From*, T**), const From& from, const char* (*drop)(T*)) {
  T* made = nullptr;
  check(make(&from, &made));
  return {made, drop};
}

}  // namespace weald::gpu
