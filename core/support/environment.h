// The environment variables that the core obeys. Reading one races with a host thread that sets
// any, so they are copied when a job starts, on the host's calling thread, and workers read the
// copy.
#pragma once

#include <cstdint>

namespace weald {

enum class Variable : uint8_t { kSimd, kThreads, kCudaLibrary };

void copy_environment();
// Empty if it is not set. The text lasts as long as the process.
const char* value_of(Variable variable);

}  // namespace weald
