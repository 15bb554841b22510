// Greedy suppression. python/hogscan/suppression.py defines it, and a test holds the two equal.
#pragma once

#include <array>
#include <vector>

#include "hogscan/options.hpp"
#include "runtime/team.hpp"
#include "scan/box_tree.hpp"

namespace hogscan {

/// Keeps its scratch memory between calls.
class Suppressor {
 public:
  /// Of candidates in falling order of score, by the settings' `overlap` and `averaging`.
  std::vector<Detection> suppress(const std::vector<Candidate>& candidates,
                                  const Settings& settings, Team& team);

 private:
  /// A kept candidate, and the weighted sum of the boxes that are averaged with it.
  struct Group {
    const Candidate* leader;
    std::array<double, 4> edges;
    double weight;

    void add(const Candidate& member);
  };

  std::vector<Group> groups_;
  /// For each candidate, the group that suppressed it, or -1.
  std::vector<int> owners_;
  BoxTree unowned_;
};

}  // namespace hogscan
