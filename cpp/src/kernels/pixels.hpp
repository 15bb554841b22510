// From the caller's pixels to planes, octaves and floats.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

// Plain loops, since they may not read past the caller's row. The compiler vectorises them.
template <std::ptrdiff_t Channels>
void split_colours(const std::uint8_t* __restrict pixels, int count, std::uint8_t* __restrict first,
                   std::uint8_t* __restrict second, std::uint8_t* __restrict third) {
  for (int x = 0; x < count; ++x) {
    first[x] = pixels[x * Channels];
    second[x] = pixels[x * Channels + 1];
    third[x] = pixels[x * Channels + 2];
  }
}

template <std::ptrdiff_t Channels>
void split_luma(const std::uint8_t* __restrict pixels, int count, bool bgr,
                std::uint8_t* __restrict out) {
  const std::uint16_t first = bgr ? 29 : 77;
  const std::uint16_t third = bgr ? 77 : 29;
  for (int x = 0; x < count; ++x) {
    const std::uint8_t* pixel = pixels + x * Channels;
    out[x] = std::uint16_t(first * pixel[0] + 150 * pixel[1] + third * pixel[2] + 128) >> 8;
  }
}

inline void split_pixels(const std::uint8_t* pixels, int channels, int count, bool bgr,
                         Planes<std::uint8_t> out) {
  if (out.count == 1) {
    (channels == 3 ? split_luma<3> : split_luma<4>)(pixels, count, bgr, out.data);
    return;
  }
  std::uint8_t* red = out.data;
  std::uint8_t* blue = out.data + 2 * out.pitch;
  (channels == 3 ? split_colours<3> : split_colours<4>)(pixels, count, bgr ? blue : red,
                                                        out.data + out.pitch, bgr ? red : blue);
}

inline void widen_bytes(const std::uint8_t* __restrict values, std::ptrdiff_t step, int count,
                        float* __restrict out) {
  if (step == 1) {
    for (int x = 0; x < count; ++x) out[x] = values[x];
  } else {
    for (int x = 0; x < count; ++x) out[x] = values[x * step];
  }
}

inline void halve(const std::uint8_t* upper, const std::uint8_t* lower, int count,
                  std::uint8_t* out) {
  const auto means = [&](std::ptrdiff_t x) {
    const Bytes ones = Bytes{} + 1;
    return (weigh_bytes(load<Bytes>(upper + x), ones) + weigh_bytes(load<Bytes>(lower + x), ones) +
            2) >>
           2;
  };
  for (std::ptrdiff_t x = 0; x < count; x += kBytes) {
    store(out + x, narrow_in_order(means(2 * x), means(2 * x + kBytes)));
  }
}

template <class Load>
HOGSCAN_INLINE void tone(Load value_at, int count, float divisor, bool root, float* out) {
  if (root) {
    // The divisor is then a power of two, so its inverse is exact.
    const float inverse = 1 / divisor;
    for (int x = 0; x < count; x += kFloats) store(out + x, sqrt(value_at(x) * inverse));
  } else if (divisor == 1) {
    for (int x = 0; x < count; x += kFloats) store(out + x, value_at(x));
  } else {
    for (int x = 0; x < count; x += kFloats) store(out + x, value_at(x) / divisor);
  }
}

inline void tone_fixed(const std::int16_t* values, int count, float divisor, bool root,
                       float* out) {
  tone([=](int x) { return load_shorts(values + x); }, count, divisor, root, out);
}

inline void tone_floats(const float* values, int count, float divisor, bool root, float* out) {
  tone([=](int x) { return load<Floats>(values + x); }, count, divisor, root, out);
}

}  // namespace hogscan::HOGSCAN_TARGET
