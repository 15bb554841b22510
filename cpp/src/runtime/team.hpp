#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <vector>

namespace hogscan {

/// The threads of one call, numbered from 0 as its workers, and the way to stop them early.
class Team {
 public:
  /// `should_stop` may be empty. It must outlive the team.
  Team(int threads, const std::function<bool()>& should_stop);

  [[nodiscard]] int size() const { return threads_; }

  /// Runs task(i, worker) for i from 0 to count - 1, handed out in order. The first exception stops
  /// the rest and is rethrown. `seconds`, if given, gains the time of each task.
  template <class Task>
  void run(int count, const Task& task, std::vector<double>* seconds = nullptr) {
    run_tasks(count, 1, call<Task>, &task, seconds);
  }

  /// The same, but each worker starts on a stretch of the tasks that is its own in every call, and
  /// then helps with the others. What a task writes thus stays in one core's cache.
  template <class Task>
  void run_in_stretches(int count, const Task& task, std::vector<double>* seconds = nullptr) {
    run_tasks(count, threads_, call<Task>, &task, seconds);
  }

  /// Throws Cancelled if the call is to end. Long work passes here every few milliseconds.
  void checkpoint(int worker = 0);

  /// For what another worker is bringing about. It passes checkpoints, so it ends if that one
  /// fails.
  template <class Condition>
  void wait_until(const Condition& has_come, int worker) {
    for (const auto start = Clock::now(); !has_come();) rest(start, worker);
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Tasks;

  template <class Task>
  static void call(const void* task, int i, int worker) {
    (*static_cast<const Task*>(task))(i, worker);
  }

  void run_tasks(int count, int stretches, void (*task)(const void*, int, int), const void* context,
                 std::vector<double>* seconds);
  void work_on(Tasks& tasks, int worker);
  void rest(Clock::time_point waiting_since, int worker);

  int threads_;
  const std::function<bool()>* should_stop_;
  Clock::time_point last_asked_ = Clock::now();
  std::atomic<bool> is_stopping_{false};
};

}  // namespace hogscan
