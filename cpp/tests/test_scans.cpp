// Whole scans against plain loops, and every target against the portable one.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <tuple>

#include "models.hpp"
#include "reference.hpp"
#include "scan/tiles.hpp"

namespace hogscan::tests {

namespace {

/// Scores spread over about 1. Rounding a level another way may turn a pixel's direction.
constexpr double kWorstError = 0.03;
constexpr double kMeanError = 0.002;
constexpr double kBetweenTargets = 1e-4;
/// Stages sum features and weights of 8 bits, so they may decide either way this near a limit.
constexpr double kStageSlack = 0.04;
/// Enough to cut small levels. One number for all scans, as LLVM's OpenMP leaks when a team grows.
constexpr int kThreads = 12;

struct Case {
  std::string name;
  Descriptor descriptor;
  Size window;
  Size image;
  int channels;
  std::vector<double> scales;
  Size stride;
  Size padding;
  bool grey = false;
};

/// Scale, y and x.
using Place = std::tuple<double, int, int>;
using Scores = std::map<Place, double>;
/// Each window's score after each stage. The stages take the rows from the bottom up.
using RunningSums = std::map<Place, std::vector<double>>;

Model make_model(const Case& c) {
  const GridShape shape = grid_shape(c.descriptor, c.window);
  const auto height = static_cast<float>(c.window.height);
  Template t{c.window, {0, 0, static_cast<float>(c.window.width), height}, height, {}, 0, {}};
  std::mt19937 random(c.window.width);
  for (int i = 0; i < shape.rows * shape.columns * shape.channels; ++i) {
    // Evenly spread weights come closest to saturating the stages' sums.
    const float even = static_cast<float>(random() % 2001) / 1000 - 1;
    t.weights.push_back(even * 0.1F);
  }
  Model model{c.descriptor, {t}, {}, {""}, "", {}, {}, {}, {}};
  model.settings.min_size = height;
  model.settings.grey = c.grey;
  return model;
}

Pyramid make_plan(const Case& c, Resampling resampling) {
  Pyramid plan;
  for (const double scale : c.scales) {
    const auto side = [=](int pixels) { return static_cast<int>(std::lround(pixels / scale)); };
    plan.levels.push_back({scale, {side(c.image.width), side(c.image.height)}});
  }
  plan.resampling = resampling;
  plan.stride = c.stride;
  plan.padding = c.padding;
  return plan;
}

std::vector<double> running_sums(const Model& model, const Grid& grid, int column, int row) {
  const Template& t = model.templates[0];
  const GridShape shape = grid_shape(model.descriptor, t.window);
  const std::ptrdiff_t length = std::ptrdiff_t{shape.columns} * shape.channels;
  std::vector<double> sums;
  double sum = 0;
  for (int r = shape.rows - 1; r >= 0; --r) {
    const float* weights = t.weights.data() + r * length;
    sum = std::inner_product(weights, weights + length, grid.at(column, row + r), sum);
    sums.push_back(sum);
  }
  return sums;
}

RunningSums plain_scan(const Model& model, const Picture& picture, const Pyramid& plan) {
  const Size window = model.templates[0].window;
  const Size step = grid_step(model.descriptor);
  const Size padding = plan.padding;
  const Grid pixels = plain_pixels(picture, model.settings.grey);
  RunningSums sums;
  for (const Level& level : plan.levels) {
    const Grid resampled = plain_level(pixels, level, plan.resampling);
    const int last_x = level.size.width + 2 * padding.width - window.width;
    const int last_y = level.size.height + 2 * padding.height - window.height;
    std::map<std::pair<int, int>, Grid> grids;
    for (int y = 0; y <= last_y; y += plan.stride.height) {
      for (int x = 0; x <= last_x; x += plan.stride.width) {
        const std::pair shift{x % step.width, y % step.height};
        if (grids.count(shift) == 0) {
          grids.emplace(
              shift, plain_grid(model.descriptor, resampled, padding, {shift.first, shift.second}));
        }
        sums[{level.scale, y - padding.height, x - padding.width}] =
            running_sums(model, grids.at(shift), x / step.width, y / step.height);
      }
    }
  }
  return sums;
}

/// Each stage's limit would alone drop `share` of the windows; none at all if that is 0.
Model with_stages(Model model, const RunningSums& expected, double share) {
  const int rows = grid_shape(model.descriptor, model.templates[0].window).rows;
  for (int i = 0; i < rows; ++i) {
    std::vector<double> sums;
    for (const auto& [place, running] : expected) sums.push_back(running[i]);
    std::sort(sums.begin(), sums.end());
    const auto rank = static_cast<std::size_t>(share * static_cast<double>(sums.size()));
    const double limit = share > 0 ? sums[rank] : -100;
    model.templates[0].stages.push_back({rows - 1 - i, static_cast<float>(limit), 0});
  }
  model.settings.integer_gradients = true;
  return model;
}

/// How far the window stays above the stages' limits at its worst.
double margin_of(const std::vector<double>& running, const std::vector<Stage>& stages) {
  double margin = 100;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    margin = std::min(margin, running[i] - stages[i].intercept);
  }
  return margin;
}

void compare_with_plain(const std::string& what, const Scores& found, const RunningSums& expected,
                        const std::vector<Stage>& stages) {
  std::size_t matched = 0;
  int misjudged = 0;
  double worst = 0;
  double total = 0;
  for (const auto& [place, running] : expected) {
    const double margin = margin_of(running, stages);
    const bool kept = found.count(place) > 0;
    if (kept ? margin < -kStageSlack : margin > kStageSlack) ++misjudged;
    if (!kept) continue;
    const double error = std::abs(found.at(place) - running.back());
    worst = std::max(worst, error);
    total += error;
    ++matched;
  }
  expect(matched > 0 && matched == found.size(), what + ": no windows, or some that do not exist");
  expect_at_most(misjudged, 0, what + ": the number of windows wrongly kept or dropped");
  expect_at_most(worst, kWorstError, what + ": the worst error");
  expect_at_most(total / static_cast<double>(matched), kMeanError, what + ": the mean error");
}

void check_scan(const std::string& name, const Model& model, const Picture& picture,
                const Pyramid& plan, const RunningSums& expected) {
  const Detector detector(model);
  Options options;
  options.threshold = -100;
  options.threads = kThreads;
  Scores portable;
  on_every_target([&](const std::string& target) {
    const std::string what = name + " on " + target;
    const std::vector<Candidate> candidates = detector.scan(picture.view(), plan, options);
    Scores found;
    for (const Candidate& c : candidates) found[{c.window.scale, c.window.y, c.window.x}] = c.score;
    expect(found.size() == candidates.size(), what + ": a window came twice");
    compare_with_plain(what, found, expected, model.templates[0].stages);
    if (target == "portable") {
      portable = found;
      return;
    }
    double worst = 0;
    for (const auto& [place, score] : found) {
      if (portable.count(place) > 0) worst = std::max(worst, std::abs(score - portable[place]));
    }
    expect_at_most(worst, kBetweenTargets, what + ": the difference from portable");
  });
}

/// Neither the pass in bytes at a threshold nor the seams of many threads may change any window.
void check_nothing_is_lost(const std::string& name, const Model& model, const Picture& picture,
                           const Pyramid& plan) {
  const Detector detector(model);
  on_every_target([&](const std::string& target) {
    Options options;
    options.threshold = -1e6;
    options.threads = 1;
    std::vector<Candidate> expected = detector.scan(picture.view(), plan, options);
    const float threshold = expected[expected.size() / 5].score;
    while (expected.back().score < threshold) expected.pop_back();
    options.threshold = threshold;
    options.threads = kThreads;
    expect(are_equal(detector.scan(picture.view(), plan, options), expected),
           name + " on " + target + ": other windows at a threshold, on many threads");
  });
}

/// Weights of one sign come closest to saturating a sum.
Model with_even_weights(Model model) {
  std::vector<float>& weights = model.templates[0].weights;
  for (float& weight : weights) weight = 0.1F + 0.01F * std::abs(weight);
  return model;
}

void check_kept_tiles() {
  const auto prepared =
      std::make_shared<const PreparedModel>(random_model(Felzenszwalb{}, {{32, 40}}, false));
  const Pyramid plan{{{1, {160, 120}}}, Resampling::antialiased, {8, 8}, {}};
  Tiler tiler;
  // Only a new cut would bring them back.
  const_cast<std::vector<Tile>&>(tiler.cut(*prepared, plan, 2)).clear();  // NOLINT(*-const-cast)
  expect(tiler.cut(*prepared, plan, 2).empty(), "the same scan is not cut again");
  expect(!tiler.cut(*prepared, plan, 3).empty(), "other threads get another cut");
}

/// Each second scan here differs from the first in one thing, and must not get its tiles.
void check_stale_tiles() {
  const Picture picture = make_picture({160, 120}, 3);
  const Model model = random_model(Felzenszwalb{}, {{32, 40}}, false);
  const Detector detector(model);
  const Pyramid first{
      {{1, {160, 120}}, {2, {80, 60}}}, Resampling::antialiased, {8, 8}, {}, 50, 100};
  Options options;
  options.threshold = -100;
  options.threads = 1;
  const auto scan = [&](const Detector& with, const Pyramid& plan) {
    return with.scan(picture.view(), plan, options);
  };
  const auto expect_as_afresh = [&](const Detector& with, const Pyramid& plan,
                                    const std::string& change) {
    const auto found = scan(with, plan);
    Workspace::of_this_thread().release();
    expect(are_equal(found, scan(with, plan)), "old tiles served after a change of " + change);
  };
  const std::map<std::string, void (*)(Pyramid&)> changes{
      {"levels", [](Pyramid& plan) { plan.levels.push_back({1.6, {100, 75}}); }},
      {"scale", [](Pyramid& plan) { plan.levels[0].scale = 1.3; }},
      {"width", [](Pyramid& plan) { plan.levels[1].size.width = 70; }},
      {"height", [](Pyramid& plan) { plan.levels[1].size.height = 50; }},
      {"stride", [](Pyramid& plan) { plan.stride.height = 4; }},
      {"padding", [](Pyramid& plan) { plan.padding.width = 8; }},
      {"min_size", [](Pyramid& plan) { plan.min_size = 0; }},
      {"max_size", [](Pyramid& plan) { plan.max_size = 60; }}};
  for (const auto& [name, change] : changes) {
    Pyramid second = first;
    change(second);
    scan(detector, second);
    expect_as_afresh(detector, first, name + ", undone");
    expect_as_afresh(detector, second, name);
  }
  // The later detector is likely to get the address of the earlier.
  scan(Detector(model), first);
  expect_as_afresh(Detector(random_model(Felzenszwalb{}, {{16, 32}}, false)), first, "model");
}

}  // namespace

void test_scans() {
  check_kept_tiles();
  check_stale_tiles();
  const DalalTriggs blocks;
  const DalalTriggs odd_blocks{{6, 5}, {18, 10}, {6, 5}, 7, true, false};
  const Felzenszwalb cells;
  const std::vector<double> pyramid{0.8, 1, 1.05, 1.5, 1.83, 1.9, 2.6};
  const std::vector<Case> cases{
      {"blocks, colour", blocks, {32, 40}, {141, 107}, 3, pyramid, {8, 8}, {}},
      {"blocks, fine stride", blocks, {40, 32}, {99, 61}, 1, {1, 1.3}, {4, 2}, {9, 5}},
      {"blocks, eight phases", blocks, {24, 24}, {71, 43}, 3, {1, 1.2}, {1, 8}, {5, 0}},
      {"odd blocks, luma", odd_blocks, {30, 25}, {131, 67}, 4, {0.9, 2.2}, {12, 5}, {3, 8}, true},
      {"cells, colour", cells, {32, 40}, {141, 107}, 3, pyramid, {8, 8}, {}},
      {"cells, grey", cells, {24, 24}, {517, 131}, 1, {1.7, 4.3}, {8, 16}, {16, 16}},
      {"cells, fine stride", Felzenszwalb{6, true}, {30, 24}, {97, 59}, 4, {1.2}, {2, 3}, {7, 4}},
      {"cells, luma", Felzenszwalb{5, true}, {25, 20}, {193, 53}, 3, {1, 2}, {5, 5}, {}, true},
      {"cells, long rows", Felzenszwalb{4, true}, {124, 8}, {1531, 23}, 3, {1.02}, {4, 4}, {}},
  };
  for (const Case& c : cases) {
    const Picture picture = make_picture(c.image, c.channels);
    const Model model = make_model(c);
    for (const Resampling resampling : {Resampling::antialiased, Resampling::opencv}) {
      const std::string name = c.name + (resampling == Resampling::opencv ? ", opencv" : "");
      const Pyramid plan = make_plan(c, resampling);
      const RunningSums expected = plain_scan(model, picture, plan);
      check_scan(name + ", exact", model, picture, plan, expected);
      check_nothing_is_lost(name, model, picture, plan);
      check_nothing_is_lost(name + ", even", with_even_weights(model), picture, plan);
      check_scan(name + ", open stages", with_stages(model, expected, 0), picture, plan, expected);
      check_scan(name + ", stages", with_stages(model, expected, 0.25), picture, plan, expected);
    }
  }
}

}  // namespace hogscan::tests
