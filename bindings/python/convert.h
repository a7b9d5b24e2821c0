// Moves data between Python and the core, and runs the core without the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "frame/table.h"
#include "model/model.h"
#include "support/job.h"

namespace weald::python {

namespace nb = nanobind;
using namespace nb::literals;

using Threads = std::optional<long long>;
using HostArray = nb::ndarray<nb::ro, nb::device::cpu>;
using GpuMatrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cuda>;

// A table, and the Python arrays that it views.
struct HostTable {
  // Appends a vector as one column, or a matrix as several.
  void add(const HostArray& array, std::optional<Labels> labels, const std::string& kind);
  // Makes it a copy of a compressed sparse matrix.
  void set_sparse(size_t columns, bool by_column, const HostArray& starts, const HostArray& indices,
                  const HostArray& values);

  // Makes it a view of a matrix on the GPU.
  void set_on_gpu(const GpuMatrix& matrix);

  Table table;
  std::vector<HostArray> arrays;
  GpuMatrix gpu_matrix = {};
};

template <class T>
nb::ndarray<nb::numpy, T> to_numpy(std::vector<T> values, std::initializer_list<size_t> shape) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  T* data = owned->data();
  const nb::capsule owner(owned.release(),
                          [](void* kept) noexcept { delete static_cast<std::vector<T>*>(kept); });
  return nb::ndarray<nb::numpy, T>(data, shape, owner);
}
template <class T>
nb::ndarray<nb::numpy, T> to_numpy(std::vector<T> values) {
  const size_t size = values.size();
  return to_numpy(std::move(values), {size});
}

// Work below this many steps (a row through a tree, say) ends too soon to need Ctrl-C.
inline constexpr size_t kBriefWork = 1 << 18;

// Runs work(job) without the GIL. Unless the work is brief, this thread meanwhile answers Ctrl-C
// and tells `on_progress`, if given, how far the job is.
template <class Work>
auto run(Threads threads, size_t steps, const Work& work, nb::handle on_progress = nb::none()) {
  Job job = Job::for_host(threads);
  std::invoke_result_t<Work, Job&> result;
  const auto tick = [&] {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!on_progress.is_none()) on_progress(job.progress());
  };
  {
    const nb::gil_scoped_release released;
    if (steps < kBriefWork) {
      result = work(job);
    } else {
      job.supervise([&] { result = work(job); }, tick);
    }
  }
  if (!on_progress.is_none()) on_progress(job.progress());
  return result;
}

void bind_table(nb::module_& module);
void bind_frame(nb::module_& module);
void bind_training(nb::module_& module);
void bind_streaming(nb::module_& module);
void bind_abc(nb::module_ module);
void bind_boosting(nb::module_ module);
void bind_spark(nb::module_ module);
void bind_description(nb::class_<Model>& model);
void bind_encoding(nb::class_<Model>& model);
void bind_prediction(nb::class_<Model>& model);
void bind_uncertainty(nb::class_<Model>& model);
void bind_explanation(nb::class_<Model>& model);
void bind_storage(nb::module_& module, nb::class_<Model>& model);

}  // namespace weald::python
