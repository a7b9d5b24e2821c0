// Kernels are written once and compiled for each instruction set.
//
// A kernel header includes what it needs and then wraps its own code in WEALD_KERNELS_BEGIN and
// WEALD_KERNELS_END. That code lands in an inline namespace named for the instruction set, which
// the source file picks by defining WEALD_AVX2 or WEALD_AVX512 first. Shared inline functions are
// thus never compiled with instructions that another CPU may lack.
#pragma once

#include <cstdint>

#if !defined(__x86_64__)
#undef WEALD_AVX2
#undef WEALD_AVX512
#endif

#define WEALD_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define WEALD_PUSH_TARGET(features) \
  WEALD_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define WEALD_POP_TARGET WEALD_PRAGMA(clang attribute pop)
#else
#define WEALD_PUSH_TARGET(features) \
  WEALD_PRAGMA(GCC push_options) WEALD_PRAGMA(GCC target(features))
#define WEALD_POP_TARGET WEALD_PRAGMA(GCC pop_options)
#endif

// clang-format off
#if defined(WEALD_AVX512)
#define WEALD_INSTRUCTION_SET avx512
#define WEALD_TARGET WEALD_PUSH_TARGET("avx2,bmi,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq")
#elif defined(WEALD_AVX2)
#define WEALD_INSTRUCTION_SET avx2
#define WEALD_TARGET WEALD_PUSH_TARGET("avx2,bmi,bmi2,popcnt")
#else
#define WEALD_INSTRUCTION_SET baseline
#define WEALD_TARGET
#undef WEALD_POP_TARGET
#define WEALD_POP_TARGET
#endif
// The pragmas come last: GCC 16 drops whatever follows a target pragma in the same macro.
#define WEALD_KERNELS_BEGIN namespace weald { inline namespace WEALD_INSTRUCTION_SET { WEALD_TARGET
#define WEALD_KERNELS_END } } WEALD_POP_TARGET
// clang-format on

// The GPU runs what is marked WEALD_SHARED or WEALD_INLINE, if cuda/ includes it. Such code may not
// call the standard library.
#ifdef __CUDACC__
#define WEALD_SHARED __host__ __device__
#define WEALD_INLINE WEALD_SHARED inline
#define WEALD_UNROLL
#else
#define WEALD_SHARED
#define WEALD_INLINE [[gnu::always_inline]] inline
#define WEALD_UNROLL _Pragma("GCC unroll 32")
#endif

namespace weald {

enum class InstructionSet : uint8_t { kBaseline, kAvx2, kAvx512 };

// The best that this CPU has, or the one that the environment variable WEALD_SIMD names.
InstructionSet instruction_set();
const char* name_of(InstructionSet set);

}  // namespace weald
