// Suppression against a plain loop, and on crowds for which that loop would take minutes.
#include <random>

#include "scan/box_tree.hpp"
#include "scan/ranking.hpp"
#include "scan/suppression.hpp"
#include "testing.hpp"

namespace hogscan::tests {

namespace {

std::vector<Detection> plain_suppress(const std::vector<Candidate>& candidates, double overlap) {
  std::vector<Detection> kept;
  for (const Candidate& c : candidates) {
    const auto covers = [&](const Detection& d) {
      return shared_area(d.box, c.box) > overlap * std::min(area_of(d.box), area_of(c.box));
    };
    if (std::none_of(kept.begin(), kept.end(), covers)) kept.push_back(c);
  }
  return kept;
}

std::vector<Detection> suppress(std::vector<Candidate> candidates, double overlap, bool averaging) {
  const Options options;
  Team team(1, options.should_stop);
  Suppressor().suppress(candidates, {overlap, 1, kWeightPerScore, averaging}, team);
  return candidates;
}

/// Few scores make many ties, and the two zeros are one of them.
void check_ranking(int count, int scores) {
  std::minstd_rand random(count);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Candidate> candidates(count);
  for (int i = 0; i < count; ++i) {
    const auto size = static_cast<float>(random() % scores) / 7;
    candidates[i].score = random() % 2 == 0 ? size : -size;
    candidates[i].box.x0 = static_cast<float>(i);
    candidates[i].window.x = -i;
  }
  std::vector<Candidate> expected = candidates;
  std::sort(expected.begin(), expected.end(), kComesBefore);
  Ranker().sort(candidates);
  expect(are_equal(candidates, expected), "the order of " + std::to_string(count) + " candidates");
}

}  // namespace

void test_suppression() {
  for (const int count : {0, 47, 48, 1000, 20000}) {
    for (const int scores : {1, 30, 1000000}) check_ranking(count, scores);
  }
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](int end) { return static_cast<float>(random() % end); };
  for (const int count : {0, 1, 32, 33, 65, 1500}) {
    std::vector<Candidate> candidates;
    for (int i = 0; i < count; ++i) {
      const float x = below(200);
      const float y = below(200);
      candidates.push_back({{x, y, x + below(60), y + below(60)}, static_cast<float>(-i), {}});
    }
    for (const double overlap : {0.0, 0.3, 0.5, 0.9, 1.0}) {
      expect(are_equal(suppress(candidates, overlap, false), plain_suppress(candidates, overlap)),
             std::to_string(count) + " boxes at overlap " + std::to_string(overlap));
    }
  }
  // All are kept, whether none of them touch or all of them do.
  for (const float side : {1.0F, 2000.0F}) {
    std::vector<Candidate> crowd;
    for (int i = 0; i < 400 * 400; ++i) {
      const auto [row, column] = std::div(i, 400);
      const auto x = static_cast<float>(column);
      const auto y = static_cast<float>(row);
      crowd.push_back({{x, y, x + side, y + side}, 0, {}});
    }
    expect(suppress(crowd, 0.9999, true).size() == crowd.size(), "a crowd lost boxes");
  }
}

}  // namespace hogscan::tests
