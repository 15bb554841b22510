#include "runtime/team.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <thread>

#include "hogscan/error.hpp"
#include "runtime/float_scope.hpp"
#include "runtime/threads.hpp"

namespace hogscan {

namespace {

constexpr std::chrono::milliseconds kBetweenQuestions{50};
/// A shorter wait for other workers is spent awake, as a sleep would outlast it.
constexpr std::chrono::milliseconds kNap{1};
/// In a larger team, several workers start on the same stretch.
constexpr int kMostStretches = 16;

/// Tasks that are handed out in order. Each has a cache line to itself.
struct alignas(64) Stretch {
  std::atomic<int> next{0};
  int end = 0;
};

}  // namespace

/// The tasks of one `run`.
struct Team::Tasks {
  Team* team;
  int count;
  int stretch_count;
  void (*task)(const void*, int, int);
  const void* context;
  double* seconds;
  std::array<Stretch, kMostStretches> stretches{};
  std::atomic<int> done{0};
  std::exception_ptr failure{};
};

Team::Team(int threads, const std::function<bool()>& should_stop)
    : threads_(threads), should_stop_(&should_stop) {}

void Team::checkpoint(int worker) {
  if (is_stopping_) throw Cancelled();
  if (worker != 0 || !*should_stop_ || Clock::now() - last_asked_ < kBetweenQuestions) return;
  if ((*should_stop_)()) throw Cancelled();
  last_asked_ = Clock::now();
}

void Team::run_tasks(int count, int stretches, void (*task)(const void*, int, int),
                     const void* context, std::vector<double>* seconds) {
  Tasks tasks{this, count, std::min(stretches, kMostStretches), task, context, nullptr};
  const auto start_of = [&](std::int64_t s) {
    return static_cast<int>(s * count / tasks.stretch_count);
  };
  for (int s = 0; s < tasks.stretch_count; ++s) {
    tasks.stretches[s].next.store(start_of(s), std::memory_order_relaxed);
    tasks.stretches[s].end = start_of(s + 1);
  }
  if (seconds != nullptr) {
    seconds->resize(seconds->size() + count);
    tasks.seconds = seconds->data() + seconds->size() - count;
  }
  const auto work = [](void* shared, int worker) {
    auto& own = *static_cast<Tasks*>(shared);
    own.team->work_on(own, worker);
  };
  // Not fewer threads for few tasks: libgomp would end the spare ones, and start them again.
  run_on_threads(count > 1 ? threads_ : 1, work, &tasks);
  if (tasks.failure) std::rethrow_exception(tasks.failure);
}

void Team::work_on(Tasks& tasks, int worker) {
  const FloatScope scope;
  try {
    int done = 0;
    for (int s = 0; s < tasks.stretch_count; ++s) {
      Stretch& stretch = tasks.stretches[(worker + s) % tasks.stretch_count];
      for (int i = stretch.next++; i < stretch.end; i = stretch.next++, ++done) {
        checkpoint(worker);
        const auto start = tasks.seconds != nullptr ? Clock::now() : Clock::time_point{};
        tasks.task(tasks.context, i, worker);
        if (tasks.seconds != nullptr)
          tasks.seconds[i] = std::chrono::duration<double>(Clock::now() - start).count();
      }
    }
    tasks.done += done;
    // Only the calling thread may ask whether to stop, so it must not just block.
    if (worker == 0 && *should_stop_) wait_until([&] { return tasks.done == tasks.count; }, worker);
  } catch (...) {
    if (!is_stopping_.exchange(true)) tasks.failure = std::current_exception();
  }
}

void Team::rest(Clock::time_point waiting_since, int worker) {
  checkpoint(worker);
  if (Clock::now() - waiting_since < 10 * kNap) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(kNap);
  }
}

}  // namespace hogscan
