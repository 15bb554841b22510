#include "scan/suppression.hpp"

#include <cmath>

namespace hogscan {

namespace {

constexpr double kSimilarIou = 0.5;
constexpr double kWeightPerScore = 2;

bool are_similar(const Box& a, const Box& b) {
  const double shared = shared_area(a, b);
  return shared >= kSimilarIou * (area_of(a) + area_of(b) - shared);
}

}  // namespace

void Suppressor::Group::add(const Candidate& member) {
  const double share = std::exp(kWeightPerScore * (double{member.score} - leader->score));
  const Box& box = member.box;
  edges = {edges[0] + share * box.x0, edges[1] + share * box.y0, edges[2] + share * box.x1,
           edges[3] + share * box.y1};
  weight += share;
}

std::vector<Detection> Suppressor::suppress(const std::vector<Candidate>& candidates,
                                            const Settings& settings, Team& team) {
  if (settings.overlap >= 1) return candidates;
  groups_.clear();
  owners_.assign(candidates.size(), -1);
  unowned_.build(candidates, team);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    if (owners_[i] < 0) {
      team.checkpoint();
      unowned_.claim(candidate.box, settings.overlap, static_cast<int>(groups_.size()), owners_);
      groups_.push_back({&candidate, {}, 0});
      groups_.back().add(candidate);
    } else if (settings.averaging && are_similar(candidate.box, groups_[owners_[i]].leader->box)) {
      groups_[owners_[i]].add(candidate);
    }
  }
  std::vector<Detection> kept;
  kept.reserve(groups_.size());
  for (const Group& group : groups_) {
    const auto edge = [&](int i) { return static_cast<float>(group.edges[i] / group.weight); };
    kept.push_back(*group.leader);
    kept.back().box = {edge(0), edge(1), edge(2), edge(3)};
  }
  return kept;
}

}  // namespace hogscan
