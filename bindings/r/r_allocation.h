// Rcpp, made safe against running out of memory. When R cannot allocate a vector it jumps straight
// to its error handler, past the destructors of whatever the core has just computed. So Rcpp's
// calls to the allocator go through `allocate`, which turns that jump into an exception; END_RCPP
// resumes it once the stack is unwound.
#pragma once

// R's headers come first, but with Rcpp's own settings, so Rcpp has no cause to warn of that.
#define RCPP_NO_R_HEADERS_CHECK
#include <Rcpp/r/headers.h>

namespace weald::r {
inline SEXP allocate(SEXPTYPE type, R_xlen_t length);
}  // namespace weald::r

#define Rf_allocVector weald::r::allocate  // NOLINT(readability-identifier-naming): R's name
#include <Rcpp/Lightest>
#undef Rf_allocVector

namespace weald::r {

inline SEXP allocate(SEXPTYPE type, R_xlen_t length) {
  // Rcpp makes short vectors while it reports an error, when it must not throw again.
  constexpr R_xlen_t kShort = 1024;
  if (length <= kShort) return Rf_allocVector(type, length);
  return Rcpp::unwindProtect([&] { return Rf_allocVector(type, length); });
}

}  // namespace weald::r
