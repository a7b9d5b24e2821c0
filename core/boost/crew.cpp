#include "boost/crew.h"

#include "support/threads.h"

namespace weald {
namespace {

// The next step is usually microseconds away, so a thread looks out for it briefly before it
// sleeps.
void await_change(const std::atomic<int32_t>& counter, int32_t old) {
  for (int turn = 0; turn < 200; ++turn) {
    for (int look = 0; look < 500; ++look) {
      if (counter.load(std::memory_order_acquire) != old) return;
    }
    std::this_thread::yield();
  }
  counter.wait(old);
}

}  // namespace

Crew::~Crew() {
  if (threads_.empty()) return;
  unclaimed_ = kDismissed;
  unclaimed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::take_tasks(size_t member) {
  for (int32_t left = unclaimed_; left > 0; left = unclaimed_) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    try {
      job_.throw_if_cancelled();
      if (!failed_) (*body_)(tasks_ - left, member);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

void Crew::share(size_t tasks, const std::function<void(size_t, size_t)>& body) {
  while (threads_.size() + 1 < std::min(size_, tasks)) {
    threads_.reserve(std::min(size_, tasks));
    std::thread thread = try_thread([this, member = threads_.size() + 1] {
      for (; unclaimed_ != kDismissed; await_change(unclaimed_, 0)) take_tasks(member);
    });
    if (!thread.joinable()) break;  // those that started do all the tasks
    threads_.push_back(std::move(thread));
  }
  body_ = &body;
  tasks_ = tasks;
  unfinished_ = static_cast<int32_t>(tasks);
  unclaimed_ = static_cast<int32_t>(tasks);
  unclaimed_.notify_all();
  take_tasks(0);
  for (int32_t left = unfinished_; left > 0; left = unfinished_) await_change(unfinished_, left);
  if (failed_) std::rethrow_exception(failure_);
}

}  // namespace weald
