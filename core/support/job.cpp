#include "support/job.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "support/cpus.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/threads.h"

namespace weald {

Job::Job(std::optional<long long> n_jobs) : n_jobs_(n_jobs.value_or(-1)) {
  if (n_jobs_ == 0) refuse("n_jobs must be a positive number of threads, or -1 for all; got 0");
}

Job Job::for_host(std::optional<long long> n_jobs) {
  // If memory is too short even for this, a failure could not be reported in any case.
  prepare_to_throw();
  copy_environment();
  return Job(n_jobs);
}

size_t Job::workers(size_t tasks) const {
  if (tasks <= 1) return 1;
  if (threads_ == 0) {
    threads_ = n_jobs_ > 0 ? n_jobs_ : std::max(1LL, available_cpus() + 1 + n_jobs_);
  }
  return std::min<size_t>(threads_, tasks);
}

void Job::parallel_for(size_t tasks, const std::function<void(size_t, size_t)>& body) {
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto work = [&](size_t worker) {
    try {
      for (size_t task = next++; task < tasks; task = next++) {
        throw_if_cancelled();
        body(task, worker);
      }
    } catch (const Cancelled&) {
      return;  // whatever cancelled the job is the failure to report
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
      cancelled_ = true;
    }
  };
  const size_t count = workers(tasks);
  std::vector<std::thread> threads;
  threads.reserve(count - 1);
  for (size_t worker = 1; worker < count; ++worker) {
    std::thread thread = try_thread([&work, worker] { work(worker); });
    if (!thread.joinable()) break;  // those that started do all the tasks
    threads.push_back(std::move(thread));
  }
  work(0);
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
  throw_if_cancelled();
}

void Job::supervise(const std::function<void()>& work, const std::function<void()>& tick) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ended = false;
  bool ran = false;
  std::exception_ptr failure;
  std::thread thread = try_thread(
      [&] {
        ran = true;
        try {
          work();
        } catch (...) {
          failure = std::current_exception();
        }
      },
      [&] {
        const std::scoped_lock lock(mutex);
        ended = true;
        changed.notify_one();
      });
  if (!thread.joinable()) return work();
  const auto ends_soon = [&] {
    std::unique_lock lock(mutex);
    return changed.wait_for(lock, std::chrono::milliseconds(50), [&] { return ended; });
  };
  try {
    while (!ends_soon()) tick();
  } catch (...) {
    cancelled_ = true;
    thread.join();
    throw;
  }
  thread.join();
  if (!ran) throw std::bad_alloc();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace weald
