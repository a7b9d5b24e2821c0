#include "grow/tree_window.h"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>

namespace weald {

void stream_trees(const Recipe& recipe, size_t trees, Job& job,
                  const std::function<TreeStep(const GrownTree&)>& use) {
  const size_t window = 2 * job.workers(trees);
  std::mutex mutex;
  std::condition_variable advanced;
  std::map<size_t, TreeStep> waiting;
  size_t next = 0;
  grow_trees(recipe, 0, trees, job, [&](const GrownTree& grown) {
    TreeStep step = use(grown);
    std::unique_lock lock(mutex);
    waiting.emplace(grown.index, std::move(step));
    for (; waiting.contains(next); ++next) waiting.extract(next).mapped()();
    advanced.notify_all();
    // The tree that is awaited may have failed, which cancels the job.
    while (grown.index >= next + window) {
      job.throw_if_cancelled();
      advanced.wait_for(lock, std::chrono::milliseconds(20));
    }
  });
}

}  // namespace weald
