// Greedy suppression. python/hogscan/suppression.py defines it, and a test holds the two equal.
#pragma once

#include <array>
#include <vector>

#include "runtime/team.hpp"
#include "scan/box_tree.hpp"
#include "scan/ranking.hpp"

namespace hogscan {

/// As `SuppressionRule::weight_per_score`.
constexpr double kWeightPerScore = 2;
constexpr double kWeightPerLogOdds = 0.7;

/// When a box is dropped for a stronger one. A limit of 1 is never passed.
struct SuppressionRule {
  /// Of their intersection over the smaller box, and over their union.
  double overlap = 1;
  double iou = 1;
  /// The boxes that a kept one drops vote for it, if they are similar. One that is weaker by 1 has
  /// a vote exp(this) times smaller.
  double weight_per_score = 0;
  /// Whether the kept box becomes the mean of its voters.
  bool averages = false;
  /// Its score rises by this times the log of its votes.
  double support = 0;
  /// For log-odds: a box stays, with no more of a chance than the stronger one leaves it.
  bool only_lowers = false;
};

/// Keeps its scratch memory between calls.
class Suppressor {
 public:
  /// Leaves the boxes that are kept. They come, and stay, in falling order of score.
  void suppress(std::vector<Candidate>& boxes, const SuppressionRule& rule, Team& team);
  /// The same within each class, and then by the second rule between classes.
  void suppress(std::vector<Candidate>& boxes, const SuppressionRule& within,
                SuppressionRule between, Team& team);

  /// The steps of `suppress`, for a caller that uses each kept box at once and takes no votes.
  /// After `start`, it asks `keeps` about every box in order.
  void start(const std::vector<Candidate>& boxes, Team& team);
  bool keeps(std::size_t index, const Box& box, const SuppressionRule& rule);

 private:
  /// A kept candidate, its votes, and the sum of its voters' boxes times their votes.
  struct Group {
    Candidate leader;
    std::array<double, 4> edges;
    double weight;

    void add(const Box& box, double share);
  };

  void lower_the_beaten(std::vector<Candidate>& boxes);

  std::vector<Candidate> of_class_;
  std::vector<Group> groups_;
  /// For each candidate, its group, or -1 until it has one.
  std::vector<int> owners_;
  int kept_ = 0;
  BoxTree unowned_;
  Ranker ranker_;
};

}  // namespace hogscan
