// Starts threads that can report running out of memory.
//
// A thread's first exception makes the C library allocate the C++ runtime's thread-local state, and
// it ends the process if that fails. So each thread claims that state before it does any work.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <exception>
#include <thread>
#include <utility>

namespace weald {

// Returns false, without throwing, if memory is too short.
inline bool prepare_to_throw() {
  // Far more than the state needs, so that other threads cannot use it all up in between.
  constexpr size_t kProbeBytes = size_t{64} << 10;
  void* volatile probe = std::malloc(kProbeBytes);
  if (probe == nullptr) return false;
  std::free(probe);
  const volatile int in_flight = std::uncaught_exceptions();
  return in_flight >= 0;
}

// The thread calls `work`, unless memory is too short, and then `finish`, which must not throw. If
// the system has no thread to spare, the result is not joinable.
template <class Work, class Finish = void (*)()>
std::thread try_thread(Work work, Finish finish = [] {}) {
  try {
    return std::thread([work = std::move(work), finish = std::move(finish)] {
      if (prepare_to_throw()) work();
      finish();
    });
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace weald
