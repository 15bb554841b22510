#pragma once

#include <cfenv>
#include <string>
#include <vector>

namespace hogscan {

/// Gives a scope the default floating-point environment, and its caller's back afterwards.
class FloatScope {
 public:
  FloatScope() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~FloatScope() { std::fesetenv(&callers_); }
  FloatScope(const FloatScope&) = delete;
  FloatScope& operator=(const FloatScope&) = delete;
  FloatScope(FloatScope&&) = delete;
  FloatScope& operator=(FloatScope&&) = delete;

 private:
  std::fenv_t callers_{};
};

/// The CPUs that the quotas under `root` allow a process with this /proc/self/cgroup; 0 for any.
int cgroup_cpus(const std::string& root, const std::string& membership_file);

void run_tasks(int count, int threads, void (*task)(const void*, int), const void* context,
               std::vector<double>* seconds);

/// Runs task(0) to task(count - 1), handed out in order. The first exception is rethrown.
template <class Task>
void parallel_for(int count, int threads, const Task& task,
                  std::vector<double>* seconds = nullptr) {
  const auto call = [](const void* context, int i) { (*static_cast<const Task*>(context))(i); };
  run_tasks(count, threads, call, &task, seconds);
}

}  // namespace hogscan
