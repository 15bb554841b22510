#include "pixels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "check.hpp"
#include "hogscan/limits.hpp"

namespace hogscan {

namespace {

/// Resampling and arithmetic leave floats a little outside 0..1.
constexpr double kRangeSlack = 0.01;

template <class T>
T value_at(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

std::ptrdiff_t bytes_of(PixelType type) {
  constexpr std::array<int, 4> kBytes{1, 2, 4, 8};
  return kBytes.at(static_cast<std::size_t>(type));
}

template <class T>
std::pair<double, double> value_range(const ImageView& view, int channels) {
  T lowest = std::numeric_limits<T>::max();
  T highest = 0;
  bool has_nan = false;
  for (int y = 0; y < view.height; ++y) {
    for (int c = 0; c < channels; ++c) {
      const char* row =
          static_cast<const char*>(view.pixels) + y * view.stride + c * view.channel_stride;
      for (int x = 0; x < view.width; ++x) {
        const T value = value_at<T>(row + x * view.pixel_stride);
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
        has_nan |= std::isnan(value);
      }
    }
  }
  check(!has_nan, "the image holds NaN");
  return {lowest, highest};
}

float gain_of(const ImageView& view, int channels) {
  if (view.type == PixelType::uint8) return 1;
  if (view.type == PixelType::uint16) {
    const double highest = value_range<std::uint16_t>(view, channels).second;
    float white = 255;
    while (white < highest) white = 2 * white + 1;
    return 255 / white;
  }
  const auto [lowest, highest] = view.type == PixelType::float32
                                     ? value_range<float>(view, channels)
                                     : value_range<double>(view, channels);
  check(lowest >= -kRangeSlack && highest <= 1 + kRangeSlack,
        "a float image must be in the range 0..1, but this one runs from ", lowest, " to ", highest,
        "; scale it, or convert it to uint8");
  return 255;
}

template <class T>
void read_scaled(const char* from, std::ptrdiff_t step, int count, float gain, float* out) {
  // Adding this rounds to 1/4096, so that a converted 8-bit picture gets its whole numbers back.
  constexpr float kSnap = 2048;
  for (int x = 0; x < count; ++x) {
    const float value = static_cast<float>(value_at<T>(from + x * step)) * gain;
    out[x] = (std::min(std::max(value, 0.0F), 255.0F) + kSnap) - kSnap;
  }
}

}  // namespace

Pixels::Pixels(const ImageView& view, bool bgr, const Kernels& kernels)
    : view_(view), bgr_(bgr), kernels_(&kernels) {
  check(view.channels == 1 || view.channels == 3 || view.channels == 4,
        "an image has 1, 3 or 4 channels, not ", view.channels);
  check_range("the image's width", view.width, 0, limits::kImageSide);
  check_range("the image's height", view.height, 0, limits::kImageSide);
  const double pixels = static_cast<double>(view.width) * view.height;
  check(pixels <= limits::kPixels, "the image has ", pixels / 1e6, " megapixels; the limit is ",
        limits::kPixels / 1e6);
  check(view.pixels != nullptr || pixels == 0, "the image's pixels are a null pointer");
  if (view_.channel_stride == 0) view_.channel_stride = bytes_of(view.type);
  if (view_.pixel_stride == 0) view_.pixel_stride = view.channels * bytes_of(view.type);
  if (view_.stride == 0) view_.stride = view.width * view_.pixel_stride;
  if (pixels > 0) gain_ = gain_of(view_, channels());
}

Pixels Pixels::part(int left, int top, Size size) const {
  Pixels part = *this;
  if (size.width > 0 && size.height > 0) {
    part.view_.pixels =
        static_cast<const char*>(view_.pixels) + top * view_.stride + left * view_.pixel_stride;
  }
  part.view_.width = size.width;
  part.view_.height = size.height;
  return part;
}

const char* Pixels::address(int x, int y, int channel) const {
  return static_cast<const char*>(view_.pixels) + y * view_.stride + x * view_.pixel_stride +
         channel * view_.channel_stride;
}

void Pixels::read_floats(int x, int y, int channel, int count, float* out) const {
  const char* from = address(x, y, bgr_ && channels() == 3 ? 2 - channel : channel);
  const std::ptrdiff_t step = view_.pixel_stride;
  switch (view_.type) {
    case PixelType::uint8:
      return kernels_->widen_bytes(reinterpret_cast<const std::uint8_t*>(from), step, count, out);
    case PixelType::uint16: return read_scaled<std::uint16_t>(from, step, count, gain_, out);
    case PixelType::float32: return read_scaled<float>(from, step, count, gain_, out);
    case PixelType::float64: return read_scaled<double>(from, step, count, gain_, out);
  }
}

void Pixels::read_bytes(int y, Planes<std::uint8_t> out) const {
  const auto take = [&](const std::uint8_t* packed, int channels, int x, int count, bool bgr) {
    if (channels == 1) {
      std::memcpy(out.data + x, packed, count);
    } else {
      kernels_->split_pixels(packed, channels, count, bgr, {out.data + x, out.pitch, out.count});
    }
  };
  if (view_.type == PixelType::uint8 && view_.pixel_stride == view_.channels &&
      (view_.channels == 1 || std::abs(view_.channel_stride) == 1)) {
    // Reversed channels, as in `bgr[..., ::-1]`, are packed too.
    const bool reversed = view_.channels == 3 && view_.channel_stride < 0;
    if (reversed || view_.channels == 1 || view_.channel_stride > 0) {
      const auto* row = reinterpret_cast<const std::uint8_t*>(address(0, y, reversed ? 2 : 0));
      return take(row, view_.channels, 0, view_.width, bgr_ != reversed);
    }
  }
  constexpr int kRun = 256;
  std::array<float, kRun> values{};
  std::array<std::uint8_t, std::size_t{3} * kRun> packed{};
  for (int x = 0; x < view_.width; x += kRun) {
    const int count = std::min(kRun, view_.width - x);
    for (int c = 0; c < channels(); ++c) {
      read_floats(x, y, c, count, values.data());
      for (int i = 0; i < count; ++i) {
        packed[i * channels() + c] =
            static_cast<std::uint8_t>(static_cast<int>(2 * values[i] + 1) / 2);
      }
    }
    take(packed.data(), channels(), x, count, false);
  }
}

}  // namespace hogscan
