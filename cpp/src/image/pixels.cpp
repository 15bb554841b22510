#include "image/pixels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "hogscan/limits.hpp"
#include "runtime/check.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/float_scope.hpp"

namespace hogscan {

namespace {

std::ptrdiff_t bytes_of(PixelType type) {
  constexpr std::array<int, 4> kBytes{1, 2, 4, 8};
  return kBytes.at(static_cast<std::size_t>(type));
}

template <class T>
void read_scaled(const char* from, std::ptrdiff_t step, int count, ValueScale scale, float* out) {
  // Adding this rounds to 1/4096, so that a converted 8-bit picture gets its whole numbers back.
  constexpr float kSnap = 2048;
  for (int x = 0; x < count; ++x) {
    const float value =
        (static_cast<float>(value_at<T>(from + x * step)) - scale.black) * scale.gain;
    out[x] = (std::min(std::max(value, 0.0F), 255.0F) + kSnap) - kSnap;
  }
}

/// Of packed bytes. A new picture is in no near cache, and the CPU's own prefetching starts late.
void prefetch_row(const ImageView& view, int y) {
  const auto* row = address_in(view, 0, y, 0);
  for (int i = 0; i < (view.width - 1) * view.channels; i += 64) __builtin_prefetch(row + i);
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
  if (pixels > 0) scale_ = scale_of(view_, channels());
}

Pixels Pixels::part(const Box& box) const {
  const auto left = static_cast<int>(box.x0);
  const auto top = static_cast<int>(box.y0);
  const Size size{static_cast<int>(box.x1) - left, static_cast<int>(box.y1) - top};
  Pixels part = *this;
  if (size.width > 0 && size.height > 0) {
    part.view_.pixels = address_in(view_, left, top, 0);
  }
  part.view_.width = size.width;
  part.view_.height = size.height;
  return part;
}

void Pixels::read_floats(int x, int y, int channel, int count, float* out) const {
  const char* from = address_in(view_, x, y, stored_channel(channel));
  const std::ptrdiff_t step = view_.pixel_stride;
  switch (view_.type) {
    case PixelType::uint8:
      return kernels_->widen_bytes(reinterpret_cast<const std::uint8_t*>(from), step, count, out);
    case PixelType::uint16: return read_scaled<std::uint16_t>(from, step, count, scale_, out);
    case PixelType::float32: return read_scaled<float>(from, step, count, scale_, out);
    case PixelType::float64: return read_scaled<double>(from, step, count, scale_, out);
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
  // Reversed channels, as in `bgr[..., ::-1]`, are packed too.
  const bool reversed = view_.channels == 3 && view_.channel_stride == -1;
  if (view_.type == PixelType::uint8 && view_.pixel_stride == view_.channels &&
      (reversed || view_.channels == 1 || view_.channel_stride == 1)) {
    const auto* row =
        reinterpret_cast<const std::uint8_t*>(address_in(view_, 0, y, reversed ? 2 : 0));
    prefetch_row(view_, std::min(y + 2, view_.height - 1));
    return take(row, view_.channels, 0, view_.width, bgr_ != reversed);
  }
  constexpr int kRun = 256;
  std::array<float, kRun> values{};
  std::array<std::uint8_t, std::size_t{3} * kRun> packed{};
  for (int x = 0; x < view_.width; x += kRun) {
    const int count = std::min(kRun, view_.width - x);
    for (int c = 0; c < channels(); ++c) {
      if (view_.type == PixelType::uint8) {
        const char* from = address_in(view_, x, y, stored_channel(c));
        for (int i = 0; i < count; ++i) packed[i * channels() + c] = from[i * view_.pixel_stride];
        continue;
      }
      read_floats(x, y, c, count, values.data());
      for (int i = 0; i < count; ++i) {
        packed[i * channels() + c] =
            static_cast<std::uint8_t>(static_cast<int>(2 * values[i] + 1) / 2);
      }
    }
    take(packed.data(), channels(), x, count, false);
  }
}

void to_bytes(const ImageView& image, std::uint8_t* out) {
  const FloatScope scope;
  const Pixels pixels(image, false, active_kernels());
  const std::ptrdiff_t width = image.width;
  std::vector<std::uint8_t> planes(width * pixels.channels());
  for (int y = 0; y < image.height && width > 0; ++y) {
    pixels.read_bytes(y, {planes.data(), width, pixels.channels()});
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < pixels.channels(); ++c) *out++ = planes[c * width + x];
    }
  }
}

}  // namespace hogscan
