// Threads and cancellation. Threads are started and joined within each call, so none is idle,
// none survives a fork, and no runtime is shared with the host.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>

namespace weald {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "the job was cancelled"; }
};

// One call into the core: how many threads it may use, how far it is, and whether to stop.
class Job {
 public:
  // `n_jobs` as in scikit-learn, except that no value means every CPU the process may use.
  explicit Job(std::optional<long long> n_jobs);
  // The same, on the host's calling thread, while no other can set an environment variable.
  static Job for_host(std::optional<long long> n_jobs);

  // A part of another job, with threads of its own. It stops when that job does.
  Job(Job& whole, size_t threads)
      : n_jobs_(static_cast<long long>(threads)), cancelled_(whole.cancelled_) {}

  // How many workers parallel_for uses for that many tasks, at most.
  size_t workers(size_t tasks) const;

  // Calls body(task, worker) for each task, in no fixed order, and rethrows the first exception.
  // The calling thread is worker 0.
  void parallel_for(size_t tasks, const std::function<void(size_t, size_t)>& body);

  // The same, but on this thread alone unless there are enough `steps` in all, of a few nanoseconds
  // each, to repay starting others.
  template <class Body>
  void parallel_for(size_t tasks, size_t steps, const Body& body) {
    throw_if_cancelled();
    if (uses_threads(tasks, steps)) {
      const size_t stretch = std::max<size_t>(1, tasks / (16 * workers(tasks)));
      parallel_for((tasks + stretch - 1) / stretch, [&](size_t part, size_t worker) {
        for (size_t task = part * stretch; task < std::min(tasks, (part + 1) * stretch); ++task)
          body(task, worker);
      });
      return;
    }
    for (size_t task = 0; task < tasks; ++task) {
      throw_if_cancelled();
      body(task, 0);
    }
  }

  bool uses_threads(size_t tasks, size_t steps) const {
    constexpr size_t kFewSteps = 1 << 15;
    return steps >= kFewSteps && workers(tasks) > 1;
  }

  // Runs `work` on another thread and calls `tick` on this one every 50 ms until it ends. An
  // exception from `tick` cancels the work and is rethrown. If there is no thread to be had, `work`
  // runs on this one.
  void supervise(const std::function<void()>& work, const std::function<void()>& tick);

  void throw_if_cancelled() const {
    if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  }
  void advance() { ++progress_; }
  size_t progress() const { return progress_; }

 private:
  long long n_jobs_;
  mutable std::atomic<size_t> threads_ = 0;  // found on first need: it takes several system calls
  std::atomic<bool> own_flag_ = false;
  std::atomic<bool>& cancelled_ = own_flag_;
  std::atomic<size_t> progress_ = 0;
};

}  // namespace weald
