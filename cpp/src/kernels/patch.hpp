// A patch's pixels: read at an angle, and then less their channel's mean and over their common
// spread. Every target gives a network the same bytes.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

inline void read_turned(const TurnedPlaces& shared, const RawPatch& patch) {
  using Narrow = std::int16_t __attribute__((vector_size(kBytes / 2)));
  const TurnedPlaces places = shared;
  const auto [pixels, plane_pitch, planes] = places.source;
  const std::ptrdiff_t row_pitch = plane_pitch * planes;
  const Floats last_x = splat(static_cast<float>(places.source_width - 1));
  const Floats last_y = splat(static_cast<float>(places.source_height - 1));
  const auto fine = [](Floats place, Floats last) {
    return __builtin_convertvector(min(max_with_zero(place), last) * kFixedOne, Ints);
  };
  Ints lanes{};
  for (int i = 0; i < kFloats; ++i) lanes[i] = i;
  for (std::ptrdiff_t y = 0; y < patch.height; ++y) {
    for (int x = 0; x < patch.width; x += kFloats) {
      const auto place = [&](int axis) {
        return to_floats(lanes + x) * places.across[axis] +
               (places.start[axis] + static_cast<float>(y) * places.down[axis]);
      };
      const Floats u = place(0);
      const Floats v = place(1);
      const Ints is_inside = (u >= -0.5F) & (v >= -0.5F) & (u <= last_x + 0.5F) &
                             (v <= last_y + 0.5F) & (lanes + x < patch.width);
      store(patch.mask + y * patch.pitch + x, __builtin_convertvector(is_inside, Narrow));
      const Ints fine_u = fine(u, last_x);
      const Ints fine_v = fine(v, last_y);
      const Ints columns = fine_u >> 6;
      const Ints rows = fine_v >> 6;
      const Ints right = fine_u & 63;
      const Ints below = fine_v & 63;
      // Each lane fetches two neighbours in each of two rows. Octaves have rows to spare.
      std::uint16_t fours[3][kFloats][2];
      for (int i = 0; i < kFloats; ++i) {
        const std::uint8_t* upper = pixels + rows[i] * row_pitch + columns[i];
        for (int c = 0; c < planes; ++c, upper += plane_pitch) {
          fours[c][i][0] = load<std::uint16_t>(upper);
          fours[c][i][1] = load<std::uint16_t>(upper + row_pitch);
        }
      }
      const auto sideways = Bytes(((kFixedOne - right) | right << 8) * 0x10001);
      const auto downwards = Shorts((kFixedOne - below) | below << 16);
      for (int c = 0; c < planes; ++c) {
        const Ints value = multiply_pairs(weigh_bytes(load<Bytes>(&fours[c]), sideways), downwards);
        store(patch.colours + (y * planes + c) * patch.pitch + x,
              __builtin_convertvector(value >> 6, Narrow));
      }
    }
  }
}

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
