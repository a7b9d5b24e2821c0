// Turns a C++ function into an entry of a function table, which no exception leaves.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "runtime.h"

namespace weald::gpu {

inline thread_local std::string last_failure;

template <auto kFunction, class... Arguments>
const char* entry(Arguments... arguments) {
  try {
    kFunction(arguments...);
  } catch (const std::exception& failure) {
    late_failure = nullptr;
    return (last_failure = failure.what()).c_str();
  }
  return std::exchange(late_failure, nullptr);
}

template <class T, class From>
void create_from(const From* from, T** made) {
  *made = new T(*from);
}

template <class T>
void drop(T* owned) {
  delete owned;
}

}  // namespace weald::gpu

// Defines a table for gpu::find_api.
#define WEALD_TABLE(Api, name) \
  extern "C" __attribute__((visibility("default"))) const weald::gpu::Api name
