#include "scan/suppression.hpp"

#include <cmath>

namespace hogscan {

namespace {

constexpr double kSimilarIou = 0.5;
/// Votes that count in a score grow between these, since a step would make the score jump.
constexpr double kNoVoteIou = 0.4;
constexpr double kWholeVoteIou = 0.7;

/// Below any threshold that the trainer sets, so that an object gets one class by default.
constexpr float kBeatenOdds = -1.5F;

/// A checkpoint reads the clock, which takes as long as a small group does.
constexpr std::size_t kGroupsPerCheckpoint = 16;

double vote_of(const Candidate& dropped, const Candidate& kept, const SuppressionRule& rule) {
  const double shared = shared_area(dropped.box, kept.box);
  const double either = area_of(dropped.box) + area_of(kept.box) - shared;
  const double likeness =
      rule.support > 0
          ? std::min((shared / either - kNoVoteIou) / (kWholeVoteIou - kNoVoteIou), 1.0)
          : static_cast<double>(shared >= kSimilarIou * either);
  if (!(likeness > 0)) return 0;
  return likeness * std::exp(rule.weight_per_score * (double{dropped.score} - kept.score));
}

}  // namespace

void Suppressor::Group::add(const Box& box, double share) {
  edges = {edges[0] + share * box.x0, edges[1] + share * box.y0, edges[2] + share * box.x1,
           edges[3] + share * box.y1};
  weight += share;
}

void Suppressor::lower_the_beaten(std::vector<Candidate>& boxes) {
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Candidate& leader = groups_[owners_[i]].leader;
    if (leader.class_index != boxes[i].class_index)
      boxes[i].score = std::min({boxes[i].score, -leader.score, kBeatenOdds});
  }
  ranker_.sort(boxes);
}

void Suppressor::start(const std::vector<Candidate>& boxes, Team& team) {
  kept_ = 0;
  owners_.assign(boxes.size(), -1);
  unowned_.build(boxes, team);
}

bool Suppressor::keeps(std::size_t index, const Box& box, const SuppressionRule& rule) {
  if (owners_[index] >= 0) return false;
  unowned_.claim(box, rule.overlap, rule.iou, kept_, owners_);
  owners_[index] = kept_++;
  return true;
}

void Suppressor::suppress(std::vector<Candidate>& boxes, const SuppressionRule& rule, Team& team) {
  if (rule.overlap >= 1 && rule.iou >= 1) return;
  groups_.clear();
  start(boxes, team);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Candidate& candidate = boxes[i];
    if (keeps(i, candidate.box, rule)) {
      if (groups_.size() % kGroupsPerCheckpoint == 0) team.checkpoint();
      groups_.push_back({candidate, {}, 0});
      groups_.back().add(candidate.box, 1);
      continue;
    }
    Group& group = groups_[owners_[i]];
    if (rule.averages || rule.support > 0)
      group.add(candidate.box, vote_of(candidate, group.leader, rule));
  }
  if (rule.only_lowers) return lower_the_beaten(boxes);
  boxes.clear();
  for (const Group& group : groups_) {
    const auto edge = [&](int i) { return static_cast<float>(group.edges[i] / group.weight); };
    Candidate& kept = boxes.emplace_back(group.leader);
    if (rule.averages) kept.box = {edge(0), edge(1), edge(2), edge(3)};
    if (rule.support > 0) kept.score += static_cast<float>(rule.support * std::log(group.weight));
  }
  if (rule.support > 0) ranker_.sort(boxes);
}

void Suppressor::suppress(std::vector<Candidate>& boxes, const SuppressionRule& within,
                          SuppressionRule between, Team& team) {
  const auto by_class = [](const Candidate& a, const Candidate& b) {
    return a.class_index < b.class_index;
  };
  std::stable_sort(boxes.begin(), boxes.end(), by_class);
  auto kept = boxes.begin();
  for (auto first = boxes.begin(); first != boxes.end();) {
    const auto end = std::upper_bound(first, boxes.end(), *first, by_class);
    of_class_.assign(first, end);
    suppress(of_class_, within, team);
    kept = std::copy(of_class_.begin(), of_class_.end(), kept);
    first = end;
  }
  boxes.erase(kept, boxes.end());
  ranker_.sort(boxes);
  // No stricter than within a class, since this pass does not tell the classes apart.
  between.overlap = std::max(between.overlap, within.overlap);
  between.iou = std::max(between.iou, std::min(within.iou, within.overlap));
  suppress(boxes, between, team);
}

}  // namespace hogscan
