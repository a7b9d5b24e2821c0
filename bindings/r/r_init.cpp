#include "r_convert.h"

// NOLINTNEXTLINE(readability-identifier-naming): R looks for this name
extern "C" [[gnu::visibility("default")]] void R_init_weald(DllInfo* library) {
  using namespace weald::r;
  Entries entries;
  for (const Entries& part : {training_entries(), model_entries(), prediction_entries(),
                              abc_entries(), boosting_entries()})
    entries.insert(entries.end(), part.begin(), part.end());
  entries.push_back({nullptr, nullptr, 0});
  R_registerRoutines(library, nullptr, entries.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  register_model_class(library);
}
