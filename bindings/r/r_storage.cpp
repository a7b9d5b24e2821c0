// A model as an ALTREP raw vector. Its first datum points to the model, or else its second holds
// the model's bytes. Either is made from the other on need, and takes its place, so a fit
// serialises nothing and there is never a second copy.
//
// saveRDS writes it as a plain raw vector, since R would read an ALTREP object as an empty one
// wherever weald is not installed.
#include "r_convert.h"

// R's header needs the types that Rcpp brings in.
#include <R_ext/Altrep.h>

#include "model/format.h"
#include "support/error.h"

namespace weald::r {
namespace {

using Handle = Rcpp::XPtr<std::shared_ptr<const Model>>;

R_altrep_class_t model_class;

// R's collector cannot see how large a model is, and would let dozens of dropped ones pile up. So
// it is run whenever the models have grown by about 100 MB. Only R's own thread makes or frees
// them.
constexpr size_t kNodesBetweenCollections = size_t{1} << 22;
size_t live_nodes = 0;
size_t nodes_in_use = 0;  // the fewest that were live since the last collection

SEXP handle_for(Model model) {
  if (live_nodes > nodes_in_use + kNodesBetweenCollections) {
    R_gc();
    nodes_in_use = live_nodes;
  }
  const size_t nodes = count_nodes(model);
  const auto release = [nodes](const Model* dropped) {
    delete dropped;
    live_nodes -= nodes;
    nodes_in_use = std::min(nodes_in_use, live_nodes);
  };
  const Model* kept = new Model(std::move(model));
  live_nodes += nodes;
  const std::shared_ptr<const Model> shared(kept, release);
  return Handle(new std::shared_ptr<const Model>(shared));
}

bool is_own(SEXP forest) { return ALTREP(forest) != 0 && R_altrep_inherits(forest, model_class); }

SEXP turn_into_bytes(SEXP forest) {
  BEGIN_RCPP
  Handle held(R_altrep_data1(forest));
  const std::string bytes = serialize(**held);
  R_set_altrep_data2(forest, Rcpp::RawVector(bytes.begin(), bytes.end()));
  R_set_altrep_data1(forest, R_NilValue);
  held.release();
  END_RCPP
}

SEXP count_bytes(SEXP forest) {
  BEGIN_RCPP
  return Rcpp::wrap(static_cast<double>(serialized_size(**Handle(R_altrep_data1(forest)))));
  END_RCPP
}

}  // namespace

void register_model_class(DllInfo* library) {
  model_class = R_make_altraw_class("weald_model", "weald", library);
  R_set_altrep_Length_method(model_class, [](SEXP forest) {
    return R_altrep_data1(forest) == R_NilValue
               ? Rf_xlength(R_altrep_data2(forest))
               : static_cast<R_xlen_t>(Rf_asReal(count_bytes(forest)));
  });
  // For objects that weald 0.2.0 or 0.1.0 saved.
  R_set_altrep_Unserialize_method(model_class, [](SEXP /*type*/, SEXP bytes) {
    return R_new_altrep(model_class, R_NilValue, bytes);
  });
  R_set_altvec_Dataptr_method(model_class, [](SEXP forest, Rboolean /*writable*/) -> void* {
    if (R_altrep_data1(forest) != R_NilValue) turn_into_bytes(forest);
    return RAW(R_altrep_data2(forest));
  });
}

size_t count_nodes(const Model& model) {
  size_t nodes = 0;
  for (const Member& member : model.members) nodes += member.tree->nodes();
  return nodes;
}

SEXP from_model(Model model) {
  const Rcpp::RObject handle = handle_for(std::move(model));
  return R_new_altrep(model_class, handle, R_NilValue);
}

// The list is changed in place, but only to an equal value.
SEXP adopt_model(SEXP object, R_xlen_t position) {
  SEXP forest = VECTOR_ELT(object, position);
  if (TYPEOF(forest) == RAWSXP && !is_own(forest))
    SET_VECTOR_ELT(object, position, R_new_altrep(model_class, R_NilValue, forest));
  return VECTOR_ELT(object, position);
}

std::shared_ptr<const Model> to_model(SEXP forest) {
  if (is_own(forest) && R_altrep_data1(forest) != R_NilValue)
    return *Handle(R_altrep_data1(forest));
  SEXP bytes = is_own(forest) ? R_altrep_data2(forest) : forest;
  if (TYPEOF(bytes) != RAWSXP) refuse("this object holds no weald model");
  const Handle handle(handle_for(deserialize(
      {reinterpret_cast<const char*>(RAW(bytes)), static_cast<size_t>(Rf_xlength(bytes))})));
  if (is_own(forest)) {
    R_set_altrep_data1(forest, handle);
    R_set_altrep_data2(forest, R_NilValue);
  }
  return *handle;
}

}  // namespace weald::r
