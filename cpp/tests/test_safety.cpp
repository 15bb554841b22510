// Damaged files, the caller's floating-point state, failed allocations and the limit on work.
#include <atomic>
#include <cfenv>
#include <cmath>
#include <new>
#include <thread>

#include "models.hpp"
#include "testing.hpp"

namespace {

/// The allocation that finds this at 0 fails.
std::atomic<long> allocations_left{-1};

}  // namespace

// The linker's --wrap sends calloc and operator new here.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void* __real_calloc(std::size_t count, std::size_t size);
extern "C" void* __real__Znwm(std::size_t size);
extern "C" void* __wrap_calloc(std::size_t count, std::size_t size) {
  return allocations_left-- == 0 ? nullptr : __real_calloc(count, size);
}
extern "C" void* __wrap__Znwm(std::size_t size) {
  if (allocations_left-- == 0) throw std::bad_alloc();
  return __real__Znwm(size);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace hogscan::tests {

namespace {

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void expect_refusal(const std::string& file, const std::string& cause) {
  const std::vector<char> bytes(file.begin(), file.end());
  const std::string error = error_of([&] { Detector::load(bytes.data(), bytes.size()); });
  expect(error.find(cause) != std::string::npos, "'" + error + "' does not say " + cause);
}

void check_damage(const Model& model) {
  const std::string file = serialise(model);
  expect(serialise(parse_model(file.data(), file.size())) == file, "reading a whole file");
  for (std::size_t at = 0; at < file.size(); ++at) {
    expect_refusal(file.substr(0, at), "truncated");
    std::string flipped = file;
    flipped[at] = static_cast<char>(~file[at]);
    expect_refusal(flipped, at < 8    ? "not a hogscan model"
                            : at < 12 ? "format version"
                            : at < 16 ? "the model file is"
                                      : "damaged");
  }
  expect_refusal(file + '\0', "damaged");
  expect_refusal(std::string(file).replace(8, 1, "\3"), "format version 3");
}

Options with_threads(int threads) {
  Options options;
  options.threads = threads;
  options.scale_step = 1.3;
  return options;
}

void check_float_state(const Model& model, const Picture& picture) {
  const std::string file = serialise(model);
  const Options options = with_threads(2);
  const auto expected = Detector(model).detect(picture.view(), options);
  const auto grid_of = [&] {
    const GridShape shape = grid_shape(model.descriptor, picture.size);
    std::vector<float> grid(static_cast<std::size_t>(shape.rows) * shape.columns * shape.channels);
    compute(model.descriptor, picture.view(), grid.data());
    return grid;
  };
  const std::vector<float> expected_grid = grid_of();
  for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    for (const int flags : {0, FE_OVERFLOW | FE_INEXACT}) {
      std::fesetround(mode);
      std::feclearexcept(FE_ALL_EXCEPT);
      std::feraiseexcept(flags);
      const auto found = Detector::load(file.data(), file.size()).detect(picture.view(), options);
      const std::vector<float> grid = grid_of();
      const bool saved_alike = serialise(model) == file;
      const bool unchanged = std::fegetround() == mode && std::fetestexcept(FE_ALL_EXCEPT) == flags;
      std::fesetenv(FE_DFL_ENV);
      expect(unchanged, "the caller's rounding mode or flags changed");
      expect(saved_alike && !found.empty() && are_equal(found, expected) && grid == expected_grid,
             "rounding mode " + std::to_string(mode) + " changed the results");
    }
  }
}

/// Fails each allocation of a scan in turn. New threads have no scratch memory yet.
void check_failed_allocations(const Model& model, const Picture& picture, int threads) {
  const Detector detector(model);
  const auto detect = [&] { return detector.detect(picture.view(), with_threads(threads)); };
  // Suppression would hide the windows that a failed scan left behind.
  const auto windows = [&] { return detector.candidates(picture.view(), with_threads(threads)); };
  const auto expected = detect();
  const auto expected_windows = windows();
  long survivors = 0;
  for (bool has_failed = true; has_failed; ++survivors) {
    std::thread([&] {
      bool has_thrown = false;
      allocations_left = survivors;
      try {
        static_cast<void>(detect());
      } catch (const std::bad_alloc&) {
        has_thrown = true;
      }
      has_failed = allocations_left.exchange(-1) < 0;
      expect(has_thrown == has_failed && are_equal(windows(), expected_windows) &&
                 are_equal(detect(), expected),
             "after failing allocation " + std::to_string(survivors));
    }).join();
  }
  expect(survivors > 20, "too few allocations were failed");
}

/// A cut that fails half way has overwritten the tiles that were kept for the small picture.
void check_failed_cut(const Model& model, const Picture& small) {
  const Detector detector(model);
  const Picture large = make_picture({300, 200}, 3);
  const auto windows = [&](const Picture& picture) {
    return detector.candidates(picture.view(), with_threads(1));
  };
  for (long survivors = 0; survivors < 10; ++survivors) {
    Workspace::of_this_thread().release();
    const auto expected = windows(small);
    allocations_left = survivors;
    bool has_thrown = false;
    try {
      windows(large);
    } catch (const std::bad_alloc&) {
      has_thrown = true;
    }
    allocations_left = -1;
    expect(has_thrown && are_equal(windows(small), expected), "a scan after a failed larger one");
  }
}

std::string planning_error(const Model& model, Size image, int stride) {
  Options options;
  options.stride = stride;
  return error_of([&] { static_cast<void>(Detector(model).layout(image, options)); });
}

void check_work_limit() {
  const Model many = random_model(Felzenszwalb{}, std::vector<Size>(64, {256, 256}), false);
  expect(planning_error(many, {2000, 1500}, 8) == "no error", "many templates at stride 8");
  expect(planning_error(many, {2000, 1500}, 1).find("trillion") != std::string::npos,
         "many templates at stride 1");
  const Model deep = random_model(DalalTriggs{{1, 1}, {1, 256}, {1, 1}, 8}, {{1, 256}}, false);
  expect(planning_error(deep, {4000, 3000}, 64).find("trillion") != std::string::npos,
         "a descriptor that puts each pixel in hundreds of blocks");
}

void check_reuse(const Model& model, const Picture& picture) {
  const Detector detector(model);
  Options options;
  options.threads = 1;
  options.threshold = -10;
  const auto allocations = [&] {
    const long before = allocations_left;
    expect(!detector.detect(picture.view(), options).empty(), "a low threshold finds something");
    return static_cast<double>(before - allocations_left);
  };
  expect(allocations() > 1, "the allocations of a first call are counted");
  expect_at_most(allocations(), 1, "the number of allocations in a second call");
}

void check_own_workspace(const Model& model, const Picture& picture) {
  const Detector detector(model);
  const Options options = with_threads(1);
  const auto expected = detector.detect(picture.view(), options);
  Workspace workspace;
  const auto allocations = [&] {
    const long before = allocations_left;
    const auto found = detector.detect(picture.view(), options, workspace);
    const long count = before - allocations_left;
    expect(are_equal(found, expected), "a workspace of the caller's changed the results");
    return count;
  };
  const long first = allocations();
  expect(first > 1 && allocations() <= 1, "a workspace keeps its memory");
  workspace.release();
  expect(allocations() == first, "a released workspace starts afresh");
}

void check_targets_verify_alike(const Model& model, const Picture& picture) {
  const Detector detector(model);
  Options options = with_threads(2);
  options.padding = 12;
  options.overlap = 1;
  std::vector<Detection> portable;
  on_every_target([&](const std::string& target) {
    const auto found = detector.detect(picture.view(), options);
    if (portable.empty()) portable = found;
    expect(found.size() > 20 && are_equal(found, portable), "verified boxes on " + target);
    Options exact = options;
    exact.exact = true;
    expect_at_most(std::abs(detector.detect(picture.view(), exact)[0].score - found[0].score), 0.05,
                   "the difference between bytes and floats on " + target);
  });
}

void check_cancelling(int threads) {
  const Detector detector(random_model(Felzenszwalb{}, {{64, 64}}, false));
  const Picture picture = make_picture({1500, 1500}, 1);
  Options options;
  options.threads = threads;
  options.stride = 1;
  options.threshold = 1e9;
  int questions = 0;
  options.should_stop = [&] { return ++questions == 2; };
  bool was_cancelled = false;
  try {
    static_cast<void>(detector.detect(picture.view(), options));
  } catch (const Cancelled&) {
    was_cancelled = true;
  }
  expect(was_cancelled && questions == 2, "a scan stops when it is told to");
}

}  // namespace

void test_safety() {
  const Picture picture = make_picture({45, 41}, 3);
  check_targets_verify_alike(tiny_models().back(), make_picture({97, 71}, 3));
  for (const Model& model : tiny_models()) {
    check_damage(model);
    // On a new thread, which has no scratch memory yet.
    std::thread(check_reuse, model, make_picture({160, 120}, 3)).join();
    on_every_target([&](const std::string& /*target*/) { check_float_state(model, picture); });
  }
  check_own_workspace(tiny_models().back(), picture);
  for (const int threads : {1, 2}) {
    check_cancelling(threads);
    check_failed_allocations(tiny_models().front(), picture, threads);
    check_failed_allocations(tiny_models().back(), picture, threads);
  }
  check_failed_cut(tiny_models().front(), picture);
  check_work_limit();
}

}  // namespace hogscan::tests
