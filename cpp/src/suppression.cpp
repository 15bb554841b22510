#include "suppression.hpp"

#include <array>
#include <cmath>

#include "box_tree.hpp"

namespace hogscan {

namespace {

constexpr double kSimilarIou = 0.5;
constexpr double kWeightPerScore = 2;

bool are_similar(const Box& a, const Box& b) {
  const double shared = shared_area(a, b);
  return shared >= kSimilarIou * (area_of(a) + area_of(b) - shared);
}

/// A kept candidate, and the weighted sum of the boxes that are averaged with it.
struct Group {
  const Candidate* leader;
  std::array<double, 4> edges;
  double weight;

  void add(const Candidate& member) {
    const double share = std::exp(kWeightPerScore * (double{member.score} - leader->score));
    const Box& box = member.box;
    edges = {edges[0] + share * box.x0, edges[1] + share * box.y0, edges[2] + share * box.x1,
             edges[3] + share * box.y1};
    weight += share;
  }
};

}  // namespace

std::vector<Detection> suppress(const std::vector<Candidate>& candidates, double overlap,
                                bool averaging) {
  thread_local std::vector<Group> groups;
  thread_local std::vector<int> owners;
  thread_local BoxTree unowned;
  groups.clear();
  owners.assign(candidates.size(), -1);
  if (overlap < 1) unowned.build(candidates);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    if (owners[i] < 0) {
      if (overlap < 1)
        unowned.claim(candidate.box, overlap, static_cast<int>(groups.size()), owners);
      groups.push_back({&candidate, {}, 0});
      groups.back().add(candidate);
    } else if (averaging && are_similar(candidate.box, groups[owners[i]].leader->box)) {
      groups[owners[i]].add(candidate);
    }
  }
  std::vector<Detection> kept;
  kept.reserve(groups.size());
  for (const Group& group : groups) {
    const auto edge = [&](int i) { return static_cast<float>(group.edges[i] / group.weight); };
    kept.push_back({{edge(0), edge(1), edge(2), edge(3)},
                    group.leader->score,
                    group.leader->window.template_index});
  }
  return kept;
}

}  // namespace hogscan
