// CPU quotas, read from made-up cgroup folders; the pool of standard threads; and waiting.
#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <thread>

#include "runtime/cpus.hpp"
#include "runtime/pool.hpp"
#include "runtime/team.hpp"
#include "scan/batches.hpp"
#include "testing.hpp"

namespace hogscan::tests {

namespace {

int cpus_with(const std::string& membership, std::map<std::string, std::string> files) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("hogscan-cgroup-" + std::to_string(std::random_device()()));
  files["membership"] = membership;
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const int cpus = cgroup_cpus(root.string(), (root / "membership").string());
  fs::remove_all(root);
  return cpus;
}

/// Each worker waits for all the others, so this ends only if every seat is taken.
bool has_each_worker_once() {
  constexpr int kWorkers = 3;
  struct Meeting {
    std::atomic<int> arrived{0};
    std::array<int, kWorkers> visits{};
  } meeting;
  const auto attend = [](void* shared, int worker) {
    auto& own = *static_cast<Meeting*>(shared);
    ++own.visits.at(worker);
    for (++own.arrived; own.arrived < kWorkers;) std::this_thread::yield();
  };
  run_in_pool(kWorkers, attend, &meeting);
  return meeting.visits == std::array{1, 1, 1};
}

void test_pool() {
  std::atomic<int> faults{0};
  const auto call_often = [&] {
    for (int i = 0; i < 100; ++i) faults += static_cast<int>(!has_each_worker_once());
  };
  std::thread other(call_often);
  call_often();
  other.join();
  expect(faults == 0, "two callers share the pool");
}

/// The message with which tasks end that wait for ever, after the first has done `lead`.
std::string end_of_waiting(const std::function<void()>& lead,
                           const std::function<bool()>& should_stop) {
  Team team(3, should_stop);
  try {
    team.run(9, [&](int task, int worker) {
      task == 0 ? lead() : team.wait_until([] { return false; }, worker);
    });
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

void test_waiting() {
  const auto fail_late = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    throw Error("failed");
  };
  expect(end_of_waiting(fail_late, {}) == "failed", "a wait ends when another task fails");
  expect(end_of_waiting([] {}, [] { return true; }) == Cancelled().what(), "a wait is cancelled");
}

void test_stretches() {
  const std::function<bool()> never;
  for (const int threads : {20, 3, 2, 1}) {
    Team team(threads, never);
    for (const int count : {0, 1, 2, 19, 100}) {
      std::vector<int> runs(count);
      team.run_in_stretches(count, [&](int task, int /*worker*/) { ++runs.at(task); });
      expect(runs == std::vector<int>(count, 1), "each task of the stretches runs once");
    }
  }
  Team team(2, never);
  std::array<int, 2> first_tasks{-1, -1};
  std::atomic<int> started{0};
  // OpenMP may be told to give no second thread.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  const auto can_go_on = [&] {
    return started == 2 || std::chrono::steady_clock::now() > deadline;
  };
  team.run_in_stretches(10, [&](int task, int worker) {
    if (first_tasks.at(worker) >= 0) return;
    first_tasks.at(worker) = task;
    ++started;
    team.wait_until(can_go_on, worker);
  });
  expect(started == 1 || first_tasks == std::array{0, 5}, "each worker starts on its own stretch");
}

std::vector<int> batch_sizes(int threads, int count) {
  const std::function<bool()> never;
  Team team(threads, never);
  Batches batches(16);
  batches.offer_last(count);
  std::vector<int> sizes;
  batches.work_off(team, 0, [&](int /*first*/, int size) { sizes.push_back(size); });
  return sizes;
}

void test_batches() {
  const std::function<bool()> never;
  for (const int threads : {1, 2, 5}) {
    for (const int count : {0, 1, 17, 500}) {
      Team team(threads, never);
      Batches batches(16);
      std::vector<int> items(count);
      team.run(threads, [&](int task, int worker) {
        if (task == 0) {
          for (int i = 0; i < count; ++i) {
            batches.offer(i);
            items[i] = 1;
          }
          batches.offer_last(count);
        }
        batches.work_off(team, worker, [&](int first, int size) {
          for (int i = first; i < first + size; ++i) items.at(i) *= 2;
        });
      });
      expect(items == std::vector<int>(count, 2), "each item is taken once, after it is offered");
    }
  }
  expect(batch_sizes(1, 40) == std::vector{16, 16, 8}, "one worker takes the largest batches");
  expect(batch_sizes(2, 40) == std::vector{16, 12, 6, 3, 2, 1}, "a team's batches shrink");
}

}  // namespace

void test_threads() {
  // The largest team comes first, since LLVM's OpenMP leaks a little when one grows that far.
  test_stretches();
  test_batches();
  test_pool();
  test_waiting();
  expect(cpus_with("0::/", {}) == 0, "no quota files");
  expect(cpus_with("0::/", {{"cpu.max", "max 100000"}}) == 0, "cgroup 2 without a quota");
  expect(cpus_with("0::/", {{"cpu.max", "200000 100000"}}) == 2, "cgroup 2 with a quota");
  expect(cpus_with("0::/", {{"cpu.max", "10000 100000"}}) == 1, "part of a CPU rounds up");
  expect(cpus_with("0::/", {{"cpu.max", "100000 0"}}) == 0, "a period of zero");
  expect(cpus_with("0::/a/b", {{"a/cpu.max", "250000 100000"},
                               {"a/b/cpu.max", "800000 100000"},
                               {"other/cpu.max", "100000 100000"}}) == 3,
         "the least quota among the ancestors");
  expect(cpus_with("0::/docker/1f", {{"cpu.max", "400000 100000"}}) == 4,
         "a container that sees its own group as the root");
  const auto version_1 = [](const char* quota) {
    return cpus_with("5:memory:/\n4:cpu,cpuacct:/job",
                     {{"cpu/job/cpu.cfs_quota_us", quota}, {"cpu/job/cpu.cfs_period_us", "50000"}});
  };
  expect(version_1("150000") == 3, "cgroup 1 with a quota");
  expect(version_1("-1") == 0, "cgroup 1 without a quota");
}

}  // namespace hogscan::tests
