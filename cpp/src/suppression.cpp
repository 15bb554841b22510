#include "suppression.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace hogscan {

namespace {

constexpr double kSimilarIou = 0.5;
constexpr double kWeightPerScore = 2;

double area_of(const Box& box) { return (double{box.x1} - box.x0) * (double{box.y1} - box.y0); }

double shared_area(const Box& a, const Box& b) {
  const double width = double{std::min(a.x1, b.x1)} - std::max(a.x0, b.x0);
  const double height = double{std::min(a.y1, b.y1)} - std::max(a.y0, b.y0);
  return std::max(width, 0.0) * std::max(height, 0.0);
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
  thread_local std::vector<Group> thread_groups;
  std::vector<Group>& groups = thread_groups;
  groups.clear();
  for (const Candidate& candidate : candidates) {
    const double area = area_of(candidate.box);
    const auto covers = [&](const Group& group) {
      const Box& kept = group.leader->box;
      return shared_area(kept, candidate.box) > overlap * std::min(area, area_of(kept));
    };
    const auto owner =
        overlap >= 1 ? groups.end() : std::find_if(groups.begin(), groups.end(), covers);
    if (owner == groups.end()) {
      groups.push_back({&candidate, {}, 0});
      groups.back().add(candidate);
    } else if (averaging) {
      const double shared = shared_area(owner->leader->box, candidate.box);
      if (shared >= kSimilarIou * (area + area_of(owner->leader->box) - shared))
        owner->add(candidate);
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
