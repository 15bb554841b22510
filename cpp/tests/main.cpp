// `hogscan_tests SUITE` runs one suite. It needs no other library, so that it cross-compiles.
#include <cmath>
#include <iostream>
#include <map>
#include <random>

#include "testing.hpp"

namespace hogscan::tests {

namespace {

int passed = 0;
int failed = 0;

}  // namespace

void expect(bool holds, const std::string& what) {
  ++(holds ? passed : failed);
  if (!holds) std::cout << "FAILED " << what << '\n';
}

void expect_at_most(double value, double limit, const std::string& what) {
  expect(value <= limit, what + " is " + std::to_string(value) + ", over " + std::to_string(limit));
}

void on_every_target(const std::function<void(const std::string&)>& test) {
  for (const std::string& target : available_targets()) {
    set_target(target);
    expect(active_target() == target, "switching to " + target);
    test(target);
  }
}

Picture make_picture(Size size, int channels) {
  Picture picture{size, channels, {}};
  picture.pixels.resize(static_cast<std::size_t>(size.width) * size.height * channels);
  std::mt19937 random(size.width);
  std::uint8_t* next = picture.pixels.data();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const int patch = (x / 11 + 4 * (y / 13)) % 13;
      for (int c = 0; c < channels; ++c) {
        const double wave = 80 * std::sin(0.21 * x + c + 3 * std::sin(0.13 * y + 0.05 * x));
        const double value = 96 + wave + static_cast<double>(random() % 64);
        *next++ = static_cast<std::uint8_t>(patch == 2 || patch == 3 ? 255 * (patch - 2) : value);
      }
    }
  }
  return picture;
}

}  // namespace hogscan::tests

int main(int argc, char** argv) try {
  using namespace hogscan::tests;
  const std::map<std::string, void (*)()> suites{
      {"descriptors", test_descriptors}, {"scans", test_scans},   {"threads", test_threads},
      {"bounds", test_bounds},           {"safety", test_safety}, {"suppression", test_suppression},
      {"verifier", test_verifier}};
  if (argc != 2 || suites.count(argv[1]) == 0) {
    std::cout
        << "usage: hogscan_tests descriptors|scans|threads|bounds|safety|suppression|verifier\n";
    return 2;
  }
  const std::string best = hogscan::active_target();
  suites.at(argv[1])();
  std::cout << best << ": " << passed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cout << "FAILED " << error.what() << '\n';
  return 1;
}
