// Which source pixels a resampled one is mixed from. For a patch, working this out one pixel at a
// time costs as much as the mixing.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

constexpr int kDoubles = kFloats / 2;
using Doubles = double __attribute__((vector_size(kBytes)));
using HalfInts = std::int32_t __attribute__((vector_size(kBytes / 2)));

HOGSCAN_INLINE Doubles to_doubles(HalfInts a) { return __builtin_convertvector(a, Doubles); }
HOGSCAN_INLINE HalfInts truncated(Doubles a) { return __builtin_convertvector(a, HalfInts); }
HOGSCAN_INLINE Doubles clamped(Doubles a, double most) {
  return min(max(a, Doubles{}), most - Doubles{});
}

inline void area_taps(Axis axis, int one, int count, Taps<int> taps) {
  const double width = max(axis.ratio, 1.0);
  const double inverse_width = 1 / width;
  for (int i = 0; i < count; i += kDoubles) {
    const Doubles index = to_doubles(load<HalfInts>(taps.first + i));
    const Doubles centre = axis.origin + (index + 0.5) * axis.ratio;
    const HalfInts first = truncated(clamped(centre - width / 2, axis.source_size - 1));
    const auto weight_before = [&](HalfInts edge) {
      const Doubles share = clamped((to_doubles(edge) - centre) * inverse_width + 0.5, 1);
      const HalfInts rounded = truncated(share * (2.0 * one) + 1) >> 1;
      return edge < axis.source_size ? rounded : one - HalfInts{};
    };
    const HalfInts first_two = weight_before(first + 2);
    store(taps.first + i, first);
    store(taps.second_weight + i, first_two - weight_before(first + 1));
    store(taps.third_weight + i, one - first_two);
  }
}

inline void opencv_taps(Axis axis, int count, Taps<int> taps) {
  // Adding this leaves no bit for a fraction, and so rounds as OpenCV does: a half to even.
  constexpr double kWhole = 0x1p52;
  const double ratio = 1 / (static_cast<double>(axis.level_size) / axis.source_size);
  for (int i = 0; i < count; i += kDoubles) {
    const Doubles index = to_doubles(load<HalfInts>(taps.first + i));
    const Doubles position = clamped((index + 0.5) * ratio - 0.5, axis.source_size - 1);
    const HalfInts first = truncated(position);
    const Doubles second = (position - to_doubles(first)) * double{kFineOne};
    store(taps.first + i, first);
    store(taps.second_weight + i, truncated(second + kWhole - kWhole));
    store(taps.third_weight + i, HalfInts{});
  }
}

inline int pack_taps(Taps<const int> taps, int one, int count, PackedTaps out) {
  using EightInts = std::int32_t __attribute__((vector_size(32)));
  using EightShorts = std::uint16_t __attribute__((vector_size(16)));
  int widest = 0;
  for (std::ptrdiff_t x = 0; x < count; x += 8) {
    int start = taps.first[x];
    int last = start;
    for (int i = 1; i < 8; ++i) {
      start = min(start, taps.first[x + i]);
      last = max(last, taps.first[x + i]);
    }
    out.group_start[x / 8] = start;
    widest = max(widest, last - start);
    const auto shorts = [&](const int* values) {
      EightInts eight;
      __builtin_memcpy(&eight, values + x, sizeof eight);
      return __builtin_convertvector(eight, EightShorts);
    };
    const EightShorts second = shorts(taps.second_weight);
    const EightShorts third = shorts(taps.third_weight);
    const EightShorts first = static_cast<std::uint16_t>(one) - second - third;
    store(out.weights + x, first);
    store(out.weights + count + x, second);
    store(out.weights + std::ptrdiff_t{2} * count + x, third);
    // A weight of 256 fits no byte, so there both taps take the same pixel, with half each.
    const auto only_first = EightShorts(first == kFineOne);
    const auto only_second = EightShorts(second == kFineOne);
    const EightShorts index = shorts(taps.first) - static_cast<std::uint16_t>(start);
    store(out.picks + x, (index - only_second) | (index + 1 + only_first) << 8);
    store(out.picks + count + x, (index + 2) | 0x8000);
    store(out.byte_weights + x,
          (only_first | only_second) != 0 ? 0x8080 - EightShorts{} : first | second << 8);
  }
  return widest;
}

}  // namespace hogscan::HOGSCAN_TARGET
