// A patch's pixels, less their channel's mean and over their common spread. All in integers, so
// that every target gives a network the same bytes.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

HOGSCAN_INLINE double total_of(Ints sums) {
  std::int64_t total = 0;
  for (int i = 0; i < kFloats; ++i) total += sums[i];
  return static_cast<double>(total);
}

inline void standardise_patch(const RawPatch& shared, std::uint8_t* out) {
  const RawPatch patch = shared;
  const int width = patch.width;
  const int height = patch.height;
  const std::ptrdiff_t plane_step = patch.channels == 3 ? patch.pitch : 0;
  const auto plane = [=](std::ptrdiff_t y, int c, int x) {
    return load<Shorts>(patch.colours + y * patch.channels * patch.pitch + c * plane_step + x);
  };
  const auto mask_at = [=](std::ptrdiff_t y, int x) {
    return load<Shorts>(patch.mask + y * patch.pitch + x);
  };
  Ints sums[4] = {};
  Ints squares{};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += kShorts) {
      const Shorts mask = mask_at(y, x);
      HOGSCAN_UNROLL
      for (int c = 0; c < 3; ++c) {
        const Shorts level = ((plane(y, c, x) + kFixedOne / 2) >> 6) & mask;
        sums[c] += multiply_pairs(level, splat_short(1));
        squares += multiply_pairs(level, level);
      }
      sums[3] += multiply_pairs(mask, mask);
    }
  }
  const double inside = max(total_of(sums[3]), 1.0);
  double variance = total_of(squares) / inside;
  Shorts means[3];
  for (int c = 0; c < 3; ++c) {
    const double mean = total_of(sums[c]) / inside;
    variance -= mean * mean;
    means[c] = splat_short(static_cast<int>(mean * kFixedOne));
  }
  // The floor keeps the noise of a flat patch small.
  const double spread = __builtin_sqrt(max(variance, 0.0) / 3 + 4);
  const Shorts gain = splat_short(static_cast<int>(32768.0 * kPatchDeviation / kFixedOne / spread));

  for (std::ptrdiff_t y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += kShorts) {
      const Shorts mask = mask_at(y, x);
      const auto byte = [&](int c) {
        const Shorts value = (multiply_q15(plane(y, c, x) - means[c], gain) & mask) + kPatchZero;
        return min(max(value, Shorts{}), splat_short(kActivationOne));
      };
      const Shorts low = byte(0) | byte(1) << 8;
      const Shorts high = byte(2) | (kPatchZero + (~mask & kPatchDeviation)) << 8;
      float* pixels = reinterpret_cast<float*>(out) + y * width + x;
      store_quads(pixels, 8, Floats(zip_low(low, high)));
      store_quads(pixels + 4, 8, Floats(zip_high(low, high)));
    }
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
