// The order of candidates.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "hogscan/scan.hpp"

namespace hogscan {

/// By falling score, and then by window, so that the order never depends on the threads.
inline constexpr auto kComesBefore = [](const Candidate& a, const Candidate& b) {
  const auto key = [](const Candidate& c) {
    return std::make_tuple(-c.score, c.window.scale, c.window.y, c.window.x,
                           c.window.template_index);
  };
  return key(a) < key(b);
};

/// Keeps its scratch memory between calls.
class Ranker {
 public:
  /// Into the order of `kComesBefore`. Other threads wait for this, so it is a radix sort.
  void sort(std::vector<Candidate>& candidates);

 private:
  struct Entry {
    std::uint32_t key;
    std::uint32_t index;
  };

  void sort_entries_by_byte(int byte);

  std::vector<Entry> entries_;
  std::vector<Entry> spare_entries_;
  std::vector<Candidate> unsorted_;
};

}  // namespace hogscan
