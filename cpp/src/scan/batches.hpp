#pragma once

#include <algorithm>
#include <atomic>

#include "runtime/buffer.hpp"
#include "runtime/team.hpp"

namespace hogscan {

/// Deals the front of a list out to a team in batches, while that front may still grow.
class Batches {
 public:
  explicit Batches(int largest) : largest_(largest) {}

  /// The first `count` items are ready.
  void offer(int count) { offered_.store(count, std::memory_order_release); }
  /// The same, and no more will follow.
  void offer_last(int count) {
    offer(count);
    is_complete_ = true;
  }
  [[nodiscard]] int offered() const { return offered_; }

  /// Calls `work(first, count)` until all items are taken. Large batches cost less for each
  /// item, and small ones at the end let the workers finish together.
  template <class Work>
  void work_off(Team& team, int worker, const Work& work) {
    while (true) {
      team.checkpoint(worker);
      team.wait_until([&] { return is_complete_ || offered_ > taken_; }, worker);
      const bool was_complete = is_complete_;  // Read first: after it, `offered_` is final.
      int first = taken_;
      const int left = offered_ - first;
      if (left == 0 && was_complete) return;
      const int share = was_complete ? std::max(ceil_div(left, team.size()), kSmallest) : left;
      const int count = std::min({share, left, largest_});
      if (count > 0 && taken_.compare_exchange_strong(first, first + count)) work(first, count);
    }
  }

 private:
  static constexpr int kSmallest = 2;

  int largest_;
  std::atomic<int> taken_{0};
  std::atomic<int> offered_{0};
  std::atomic<bool> is_complete_{false};
};

}  // namespace hogscan
