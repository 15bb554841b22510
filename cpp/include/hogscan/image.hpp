#pragma once

#include <cstddef>
#include <cstdint>

namespace hogscan {

struct Size {
  int width = 0;
  int height = 0;
};

/// Zero-based pixel edges.
struct Box {
  float x0 = 0;
  float y0 = 0;
  float x1 = 0;
  float y1 = 0;
};

/// `uint16` is scaled to the range that the picture uses, without outliers. Floats are 0..1.
enum class PixelType { uint8, uint16, float32, float64 };

/// The caller's pixels: grey, RGB or RGBA (alpha is ignored). Nothing is copied or kept.
struct ImageView {
  const void* pixels = nullptr;
  int width = 0;
  int height = 0;
  int channels = 1;
  /// Bytes from one row to the next. Every stride may be negative, and 0 means packed.
  std::ptrdiff_t stride = 0;
  PixelType type = PixelType::uint8;
  std::ptrdiff_t pixel_stride = 0;
  std::ptrdiff_t channel_stride = 0;
};

/// Writes the 8-bit picture that a scan starts from: packed grey, or RGB without alpha.
void to_bytes(const ImageView& image, std::uint8_t* out);

}  // namespace hogscan
