// Sizes, layouts and geometries at their edges, between pages that may not be read.
// Sanitizers give this suite most of its force.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>

#include "models.hpp"
#include "testing.hpp"

namespace hogscan::tests {

namespace {

int cases = 0;

/// A picture in the `layout`th of kLayouts ways, touching the guard page before or after it.
class GuardedImage {
 public:
  static constexpr int kLayouts = 128;

  GuardedImage(const Picture& picture, int layout) : view_(picture.view()) {
    const auto has = [=](int bit) { return (layout >> bit & 1) != 0; };
    view_.type = static_cast<PixelType>(layout % 4);
    const std::ptrdiff_t item = 1 << layout % 4;
    const std::ptrdiff_t area = std::ptrdiff_t{view_.width} * view_.height;
    const std::ptrdiff_t bytes = item * area * view_.channels;
    const std::ptrdiff_t page = sysconf(_SC_PAGESIZE);
    const std::ptrdiff_t room = (bytes + page - 1) / page * page;
    mapped_ = room + 2 * page;
    memory_ = static_cast<char*>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
    if (room > 0 && mprotect(memory_ + page, room, PROT_READ | PROT_WRITE) != 0)
      throw Error("mmap failed");
    char* first = memory_ + page + (has(2) ? 0 : room - bytes);
    const bool planar = has(3);
    view_.pixel_stride = planar ? item : item * view_.channels;
    view_.channel_stride = planar ? item * area : item;
    view_.stride = view_.width * view_.pixel_stride;
    const auto reverse = [&](std::ptrdiff_t& stride, int count) {
      first += std::max(count - 1, 0) * stride;
      stride = -stride;
    };
    if (has(4)) reverse(view_.stride, view_.height);
    if (has(5)) reverse(view_.pixel_stride, view_.width);
    if (has(6)) reverse(view_.channel_stride, view_.channels);
    view_.pixels = first;
    const std::uint8_t* next = picture.pixels.data();
    for (std::ptrdiff_t i = 0; i < area; ++i) {
      char* pixel = first + i / view_.width * view_.stride + i % view_.width * view_.pixel_stride;
      for (int c = 0; c < view_.channels; ++c) put(*next++, pixel + c * view_.channel_stride);
    }
  }
  ~GuardedImage() { munmap(memory_, mapped_); }
  GuardedImage(const GuardedImage&) = delete;
  GuardedImage& operator=(const GuardedImage&) = delete;

  [[nodiscard]] const ImageView& view() const { return view_; }

 private:
  void put(std::uint8_t value, char* to) const {
    const auto copy = [=](auto typed) { std::memcpy(to, &typed, sizeof typed); };
    switch (view_.type) {
      case PixelType::uint8: return copy(value);
      case PixelType::uint16: return copy(std::uint16_t{value});
      case PixelType::float32: return copy(static_cast<float>(value) / 255);
      case PixelType::float64: return copy(value / 255.0);
    }
  }

  ImageView view_;
  char* memory_ = nullptr;
  std::size_t mapped_ = 0;
};

std::string text(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

std::size_t windows_in(const Pyramid& plan, Size window) {
  const auto along = [](int room, int stride) { return room < 0 ? 0 : room / stride + 1; };
  std::size_t count = 0;
  for (const auto& [scale, size] : plan.levels) {
    count += static_cast<std::size_t>(
                 along(size.width + 2 * plan.padding.width - window.width, plan.stride.width)) *
             along(size.height + 2 * plan.padding.height - window.height, plan.stride.height);
  }
  return count;
}

/// Its object is one pixel, so that it is looked for in any level.
Detector detector_for(const Descriptor& descriptor, Size window) {
  Model model = random_model(descriptor, {window}, true);
  model.templates[0].object = {0, 0, 1, 1};
  return Detector(model);
}

/// Every window must be scored, and as in a packed 8-bit copy. Each call takes another layout.
void check_case(const Detector& detector, Size size, const Pyramid& plan) {
  const int number = ++cases;
  const Picture picture = make_picture(size, number % 3 == 0 ? 1 : 2 + number % 3);
  const GuardedImage image(picture, number * 37 % GuardedImage::kLayouts);
  const Model& model = detector.model();
  const Size window = model.templates[0].window;
  const GridShape shape = grid_shape(model.descriptor, size);
  Options options;
  options.threshold = -1e9;
  options.exact = number % 5 < 2;
  options.threads = number % 61 == 0 ? 3 : 1;
  on_every_target([&](const std::string& target) {
    const auto found = detector.scan(image.view(), plan, options);
    bool holds = found.size() == (picture.pixels.empty() ? 0 : windows_in(plan, window)) &&
                 are_equal(found, detector.scan(picture.view(), plan, options));
    if (shape.rows > 0 && shape.columns > 0) {
      std::vector<float> grid(static_cast<std::size_t>(shape.rows) * shape.columns * shape.channels,
                              NAN);
      compute(model.descriptor, image.view(), grid.data());
      holds &= std::all_of(grid.begin(), grid.end(), [](float v) { return std::isfinite(v); });
    }
    expect(holds, "case " + std::to_string(number) + ", window " + text(window) + " in " +
                      text(size) + " on " + target);
  });
}

Pyramid plan_of(Size image, const std::vector<double>& scales, Size stride, Size padding,
                Resampling resampling = Resampling::antialiased) {
  Pyramid plan{{}, resampling, stride, padding};
  for (const double scale : scales) {
    const auto side = [=](int n) { return std::max(static_cast<int>(std::lround(n / scale)), 1); };
    plan.levels.push_back({scale, {side(image.width), side(image.height)}});
  }
  return plan;
}

void check_every_size(const Descriptor& descriptor, Size window, Size stride, Size padding) {
  const Detector detector = detector_for(descriptor, window);
  for (int height = 0; height <= window.height + stride.height; ++height) {
    for (int width = 0; width <= window.width + stride.width; ++width)
      check_case(detector, {width, height}, plan_of({width, height}, {1, 1.9}, stride, padding));
  }
}

/// Windows in the corners of levels that are far larger and far smaller than the image.
void check_features(const Detector& detector) {
  const Template& t = detector.model().templates[0];
  const GuardedImage image(make_picture({40, 30}, 3), 0);
  Options options;
  const int padding = options.padding.emplace(limits::kWindowSide);
  options.threads = 1;
  for (const double scale : {1e-6, 1.0, 10.0}) {
    const auto last = [=](int n) { return static_cast<int>(std::lround(n / scale)) + padding; };
    ++cases;
    const std::vector<Window> windows{
        {scale, -padding, -padding, 0},
        {scale, last(40) - t.window.width, last(30) - t.window.height, 0}};
    on_every_target([&](const std::string& target) {
      std::vector<float> first(t.weights.size(), NAN);
      std::vector<float> second = first;
      detector.features(image.view(), windows, {first.data(), second.data()}, options);
      expect(std::equal(first.begin(), first.end(), second.begin(),
                        [](float a, float b) { return std::isfinite(a + b); }),
             "features of " + text(t.window) + " on " + target);
    });
  }
}

void check_extremes(const Descriptor& descriptor, Size window) {
  const Detector detector = detector_for(descriptor, window);
  const Size step = grid_step(descriptor);
  const Size half{(window.width + 1) / 2, (window.height + 1) / 2};
  for (const Resampling resampling : {Resampling::antialiased, Resampling::opencv}) {
    const auto check = [&](Size size, const std::vector<double>& scales, Size stride, Size pad) {
      check_case(detector, size, plan_of(size, scales, stride, pad, resampling));
    };
    check({window.width + step.width, window.height + step.height}, {1, 1.1}, step, {});
    check({window.width + 2, window.height + 1}, {1}, {1, 1}, {});
    check({1, 70}, {1, 1e9}, step, half);
    check({1500, 1}, {1, 700}, {step.width * 3, step.height}, {0, half.height});
    check({2, 1}, {0.01}, step, half);
  }
  check_features(detector);
}

void check_huge_plans(const Descriptor& descriptor) {
  const Detector detector = detector_for(descriptor, {16, 16});
  constexpr int kMost = limits::kWindowSide;
  for (const Resampling resampling : {Resampling::antialiased, Resampling::opencv}) {
    check_case(detector, {3, 2}, {{{1, {3, 2}}}, resampling, {kMost, 8}, {kMost, 8}});
    check_case(detector, {3, 2}, {{{1, {3, 2}}}, resampling, {8, kMost}, {8, kMost}});
    // A caller's levels need not agree with their scales.
    check_case(detector, {1, 1},
               {{{1e-6, {9000, 1}}, {1e9, {1, 2000}}}, resampling, {8, 8}, {8, 8}});
    check_case(detector, {9000, 2}, {{{1e-6, {1, 1}}, {1, {17, 40}}}, resampling, {8, 8}, {8, 8}});
  }
}

}  // namespace

void test_bounds() {
  check_every_size(DalalTriggs{}, {16, 24}, {8, 8}, {});
  check_every_size(DalalTriggs{{3, 5}, {9, 5}, {3, 5}, 7, true}, {12, 10}, {7, 5}, {3, 5});
  check_every_size(Felzenszwalb{}, {24, 16}, {8, 8}, {8, 8});
  check_every_size(Felzenszwalb{5, true}, {15, 13}, {5, 3}, {7, 1});
  check_extremes(DalalTriggs{{1, 1}, {1, 1}, {1, 1}, 2}, {1, 1});
  check_extremes(DalalTriggs{{1, 1}, {5, 3}, {2, 1}, 3}, {7, 4});
  check_extremes(DalalTriggs{{64, 64}, {128, 64}, {64, 64}, 4}, {128, 64});
  check_extremes(DalalTriggs{{2, 2}, {4, 4}, {11, 7}, 9, false, false}, {15, 11});
  check_extremes(DalalTriggs{{4, 4}, {4, 4}, {256, 256}, 5}, {4, 4});
  check_extremes(DalalTriggs{{8, 8}, {16, 16}, {8, 8}, 180, true}, {16, 16});
  check_extremes(Felzenszwalb{3, true}, {3, 3});
  check_extremes(Felzenszwalb{63, false}, {95, 63});
  check_extremes(Felzenszwalb{64, true}, {64, 64});
  check_features(detector_for(Felzenszwalb{3, true}, {limits::kWindowSide, 3}));
  check_features(detector_for(DalalTriggs{}, {16, limits::kWindowSide}));
  check_huge_plans(DalalTriggs{});
  check_huge_plans(Felzenszwalb{8, true});
  std::cout << cases << " cases on each of " << available_targets().size() << " targets\n";
}

}  // namespace hogscan::tests
