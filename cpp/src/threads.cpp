#include "threads.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

#include "hogscan/limits.hpp"
#include "hogscan/runtime.hpp"

namespace hogscan {

namespace {

/// 0 where there is no quota: cgroup 2 then writes "max", and cgroup 1 writes -1.
double quota_in(const std::string& folder) {
  double quota = 0;
  double period = 0;
  std::ifstream(folder + "/cpu.max") >> quota >> period;
  if (period <= 0) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : 0;
}

#ifdef _OPENMP
/// The size of the calling thread's last team, whose threads OpenMP keeps.
thread_local int team_size = 1;

/// OpenMP ends the process if it cannot start a thread, so new ones are tried out first.
bool can_have_team(int threads) {
  if (threads > team_size) {
    std::array<pthread_t, limits::kThreads> trials{};
    std::mutex gate;
    const auto wait = [](void* shared) -> void* {
      const std::lock_guard<std::mutex> passing(*static_cast<std::mutex*>(shared));
      return nullptr;
    };
    // One to spare leaves room for the others' thread-local storage.
    const int wanted = threads - team_size + 1;
    int started = 0;
    gate.lock();
    while (started < wanted && pthread_create(&trials.at(started), nullptr, wait, &gate) == 0)
      ++started;
    gate.unlock();
    for (int i = 0; i < started; ++i) pthread_join(trials[i], nullptr);
    if (started < wanted) return false;
  }
  team_size = threads;
  return true;
}

/// A forked child would wait for ever on libgomp's threads, which it does not inherit.
void release_threads_before_forks() {
#ifndef KMP_VERSION_MAJOR
  static const int registered = pthread_atfork(
      [] {
        omp_pause_resource_all(omp_pause_soft);
        team_size = 1;
      },
      nullptr, nullptr);
  static_cast<void>(registered);
#endif
}
#endif

}  // namespace

int cgroup_cpus(const std::string& root, const std::string& membership_file) {
  const FloatScope scope;
  double least = 0;
  std::ifstream membership(membership_file);
  for (std::string line; std::getline(membership, line);) {
    std::string group = line.substr(std::min(line.find('/'), line.size()));
    while (true) {
      for (const char* controller : {"", "/cpu"}) {
        const double quota = quota_in(std::string(root).append(controller).append(group));
        if (quota > 0 && (least == 0 || quota < least)) least = quota;
      }
      if (group.empty()) break;
      group.erase(group.rfind('/'));
    }
  }
  return static_cast<int>(std::ceil(least));
}

int default_threads() {
#ifdef _OPENMP
  static const int quota = cgroup_cpus("/sys/fs/cgroup", "/proc/self/cgroup");
  const int threads = std::min({omp_get_max_threads(), omp_get_num_procs(), limits::kThreads});
  return quota > 0 ? std::min(threads, quota) : threads;
#else
  return 1;
#endif
}

void run_tasks(int count, int threads, void (*task)(const void*, int), const void* context,
               std::vector<double>* seconds) {
  double* durations = nullptr;
  if (seconds != nullptr) {
    seconds->resize(seconds->size() + count);
    durations = seconds->data() + seconds->size() - count;
  }
  std::atomic<int> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&] {
    using Clock = std::chrono::steady_clock;
    const FloatScope scope;
    try {
      for (int i = next++; i < count && !failed; i = next++) {
        const auto start = Clock::now();
        task(context, i);
        if (durations != nullptr) {
          durations[i] = std::chrono::duration<double>(Clock::now() - start).count();
        }
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
#ifdef _OPENMP
  if (threads > 1 && count > 1 && can_have_team(threads)) {
    release_threads_before_forks();
    // Not fewer for few tasks: libgomp ends the spare threads, and their scratch memory with them.
#pragma omp parallel num_threads(threads)
    work();
  } else {
    work();
  }
#else
  static_cast<void>(threads);
  work();
#endif
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hogscan
