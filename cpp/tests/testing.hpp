#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "hogscan/hogscan.hpp"

namespace hogscan::tests {

/// These count the check and, if it fails, print `what`. NaN fails.
void expect(bool holds, const std::string& what);
void expect_at_most(double value, double limit, const std::string& what);

/// Calls `test(name)` with each available target active, the portable one first.
void on_every_target(const std::function<void(const std::string&)>& test);

/// Packed pixels with nothing after them, so that a sanitiser sees any overrun.
struct Picture {
  Size size;
  int channels = 1;
  std::vector<std::uint8_t> pixels;

  [[nodiscard]] ImageView view() const {
    return {pixels.data(), size.width, size.height, channels};
  }
};

/// Waves under noise, with flat black and white patches for the extremes of 16-bit arithmetic.
Picture make_picture(Size size, int channels);

/// Whether two lists of detections or candidates have the same boxes and scores.
template <class Found>
bool are_equal(const std::vector<Found>& first, const std::vector<Found>& second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](const Found& a, const Found& b) {
                      return a.score == b.score && a.box.x0 == b.box.x0 && a.box.y0 == b.box.y0 &&
                             a.box.x1 == b.box.x1 && a.box.y1 == b.box.y1;
                    });
}

void test_bounds();
void test_safety();
void test_suppression();
void test_verifier();
void test_descriptors();
void test_scans();
void test_threads();

}  // namespace hogscan::tests
