// The first pass of suppression.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

inline void flag_overlaps(Planes<const float> edges, int count, const Overlap& least,
                          std::uint8_t* flags) {
  const auto [x0, y0, x1, y1, of_smaller, of_both] = least;
  const Floats area = splat((x1 - x0) * (y1 - y0));
  for (int i = 0; i < count; i += kBytes) {
    Ints found[4];
    HOGSCAN_UNROLL
    for (int part = 0; part < 4; ++part) {
      const float* first = edges.data + i + std::ptrdiff_t{part} * kFloats;
      const auto left = load<Floats>(first);
      const auto top = load<Floats>(first + edges.pitch);
      const auto right = load<Floats>(first + 2 * edges.pitch);
      const auto bottom = load<Floats>(first + 3 * edges.pitch);
      const Floats width = min(right, splat(x1)) - max(left, splat(x0));
      const Floats height = min(bottom, splat(y1)) - max(top, splat(y0));
      const Floats other = (right - left) * (bottom - top);
      const Floats needed = min(of_smaller * min(area, other), of_both * (area + other));
      found[part] = (min(width, width * height - needed) >= 0) & 1;
    }
    store(flags + i, narrow_in_order(found[0], found[1], found[2], found[3]));
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
