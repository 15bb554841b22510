// Greedy suppression. python/hogscan/suppression.py defines it, and a test holds the two equal.
#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "runtime/team.hpp"
#include "scan/box_tree.hpp"

namespace hogscan {

/// In an average, a box weighs exp(this times its score) relative to the others.
constexpr double kWeightPerScore = 2;
constexpr double kWeightPerLogOdds = 0.7;

/// When a box is dropped for a stronger one. A limit of 1 is never passed.
struct SuppressionRule {
  /// Of their intersection over the smaller box, and over their union.
  double overlap = 1;
  double iou = 1;
  /// The kept box is averaged with the similar ones that it dropped, unless this is 0.
  double weight_per_score = 0;
};

/// By falling score, and then by window, so that the order never depends on the threads.
inline bool comes_before(const Candidate& a, const Candidate& b) {
  const auto key = [](const Candidate& c) {
    return std::make_tuple(-c.score, c.window.scale, c.window.y, c.window.x,
                           c.window.template_index);
  };
  return key(a) < key(b);
}

/// Keeps its scratch memory between calls.
class Suppressor {
 public:
  /// Leaves the boxes that are kept. They come, and stay, in falling order of score.
  void suppress(std::vector<Candidate>& boxes, const SuppressionRule& rule, Team& team);
  /// The same within each class, and then by the second rule between classes.
  void suppress(std::vector<Candidate>& boxes, const SuppressionRule& within,
                const SuppressionRule& between, Team& team);

 private:
  /// A kept candidate, and the weighted sum of the boxes that are averaged with it.
  struct Group {
    Candidate leader;
    std::array<double, 4> edges;
    double weight;

    void add(const Box& box, double share);
  };

  std::vector<Candidate> of_class_;
  std::vector<Group> groups_;
  /// For each candidate, the group that suppressed it, or -1.
  std::vector<int> owners_;
  BoxTree unowned_;
};

}  // namespace hogscan
