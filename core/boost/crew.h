// Threads for a run of many short parallel steps. A round of boosting has dozens, each too short to
// repay starting a thread. They start on first need and are joined when the crew goes, within one
// call into the core.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "support/job.h"

namespace weald {

class Crew {
 public:
  Crew(const Job& job, size_t size) : job_(job), size_(size) {}
  // One member of another crew, working alone inside one of its tasks.
  Crew(const Crew& whole, size_t member) : job_(whole.job_), size_(1), member_(member) {}
  ~Crew();

  size_t size() const { return size_; }
  // The calling thread's number.
  size_t member() const { return member_; }
  // How many parts to cut that many `steps`, of about a nanosecond each, into.
  size_t parts(size_t steps) const {
    return size_ == 1 ? 1 : std::clamp<size_t>(steps / kStepsPerPart, 1, 2 * size_);
  }

  // Calls body(task, member) for each task, and rethrows the first exception. Tasks start in order.
  template <class Body>
  void run(size_t tasks, size_t steps, const Body& body) {
    if (tasks > 1 && parts(steps) > 1) return share(tasks, std::cref(body));
    for (size_t task = 0; task < tasks; ++task) {
      job_.throw_if_cancelled();
      body(task, member_);
    }
  }

 private:
  static constexpr size_t kStepsPerPart = 6000;
  static constexpr int32_t kDismissed = -1;

  void share(size_t tasks, const std::function<void(size_t, size_t)>& body);
  void take_tasks(size_t member);

  const Job& job_;
  size_t size_;
  size_t member_ = 0;
  std::vector<std::thread> threads_;
  // A thread reads these two only after it has claimed a task.
  const std::function<void(size_t, size_t)>* body_ = nullptr;
  size_t tasks_ = 0;
  std::atomic<int32_t> unclaimed_ = 0;
  std::atomic<int32_t> unfinished_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

// Part `part` of `parts` of the numbers below `count`.
struct Portion {
  Portion(size_t count, size_t part, size_t parts)
      : first(count * part / parts), end(count * (part + 1) / parts) {}

  size_t size() const { return end - first; }

  size_t first;
  size_t end;
};

}  // namespace weald
