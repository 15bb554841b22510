// Which values of a picture are black and white. A scan keeps 8 bits, so for 16-bit data these
// must be the 8 that hold the scene, whatever its offset and its hot or dead pixels.
#include "image/value_scale.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "runtime/check.hpp"

namespace hogscan {

namespace {

/// Resampling and arithmetic leave floats a little outside 0..1.
constexpr double kRangeSlack = 0.01;
/// Pixels between the samples of a patch. Specks and lines up to this wide are outvoted.
constexpr int kSpacing = 4;
/// Noise alone spans about four times its mean step between neighbouring pixels.
constexpr double kStepsInAScene = 6;

struct Range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  [[nodiscard]] double span() const { return high - low; }
};

template <class T>
Range full_range(const ImageView& view, int channels) {
  T lowest = std::numeric_limits<T>::max();
  T highest = 0;
  bool has_nan = false;
  for (int y = 0; y < view.height; ++y) {
    for (int c = 0; c < channels; ++c) {
      const char* row = address_in(view, 0, y, c);
      for (int x = 0; x < view.width; ++x) {
        const T value = value_at<T>(row + x * view.pixel_stride);
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
        has_nan |= std::isnan(value);
      }
    }
  }
  check(!has_nan, "the image holds NaN");
  return {static_cast<double>(lowest), static_cast<double>(highest)};
}

int median(int a, int b, int c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }

/// The range that patches of 9 x 9 pixels reach. Empty if they show nothing but noise: the thin
/// lines and specks are then the scene itself.
Range range_of_patches(const ImageView& view, int channels) {
  Range range;
  double steps = 0;
  double patches = 0;
  for (int y = kSpacing; y + kSpacing < view.height; y += kSpacing) {
    for (int c = 0; c < channels; ++c) {
      const auto at = [&](int x, int dy) -> int {
        return value_at<std::uint16_t>(address_in(view, x, y + dy, c));
      };
      const auto column = [&](int x) {
        return median(at(x, -kSpacing), at(x, 0), at(x, kSpacing));
      };
      for (int x = kSpacing; x + kSpacing < view.width; x += kSpacing) {
        const int value = median(column(x - kSpacing), column(x), column(x + kSpacing));
        // These two mark saturated pixels, overlays and missing data.
        if (value == 0 || value == UINT16_MAX) continue;
        range = {std::min<double>(range.low, value), std::max<double>(range.high, value)};
        const auto step = [&](int d) { return std::abs(at(x + d, d) - at(x + d + 1, d)); };
        steps += median(step(-kSpacing), step(0), step(kSpacing - 1));
        ++patches;
      }
    }
  }
  return patches > 0 && range.span() > kStepsInAScene * steps / patches ? range : Range{};
}

/// The white of the fewest bits, from 8 up, that hold a value.
double white_of_bits(double value) {
  double white = 255;
  while (white < value) white = 2 * white + 1;
  return white;
}

ValueScale scale_of_words(const ImageView& view, int channels) {
  const Range full = full_range<std::uint16_t>(view, channels);
  if (full.high <= 255) return {};
  Range scene = full;
  // Values farther out than the patches' own span are outliers.
  if (const Range patches = range_of_patches(view, channels); patches.span() > 0) {
    const double headroom = patches.span() / 8;
    if (full.low < patches.low - patches.span()) scene.low = patches.low - headroom;
    if (full.high > patches.high + patches.span()) scene.high = patches.high + headroom;
  }
  const bool has_offset = scene.span() > 0 && (scene.low > scene.span() / 4 ||
                                               white_of_bits(scene.span()) < scene.high);
  const double black = has_offset ? scene.low : 0;
  const double white =
      has_offset || scene.high < full.high ? scene.high : white_of_bits(scene.high);
  return {static_cast<float>(black), 255 / static_cast<float>(white - black)};
}

}  // namespace

ValueScale scale_of(const ImageView& view, int channels) {
  if (view.type == PixelType::uint8) return {};
  if (view.type == PixelType::uint16) return scale_of_words(view, channels);
  const Range range = view.type == PixelType::float32 ? full_range<float>(view, channels)
                                                      : full_range<double>(view, channels);
  check(range.low >= -kRangeSlack && range.high <= 1 + kRangeSlack,
        "a float image must be in the range 0..1, but this one runs from ", range.low, " to ",
        range.high, "; scale it, or convert it to uint8");
  return {0, 255};
}

}  // namespace hogscan
