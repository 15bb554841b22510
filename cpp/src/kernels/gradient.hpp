// Centred differences of the colour channel where they are longest. The first wins a tie.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

struct Gradient {
  Floats dx;
  Floats dy;
  Floats squared;
};

template <int Channels>
HOGSCAN_INLINE Gradient strongest_gradient(const RowTriple<float>& rows, int x) {
  Gradient best{};
  HOGSCAN_UNROLL
  for (int c = 0; c < Channels; ++c) {
    const std::ptrdiff_t at = c * rows.pitch + x;
    const Floats dx = load<Floats>(rows.centre + at + 2) - load<Floats>(rows.centre + at);
    const Floats dy = load<Floats>(rows.below + at + 1) - load<Floats>(rows.above + at + 1);
    // Not fused: that would break ties between channels differently on each target.
    const Floats squared = dx * dx + dy * dy;
    const Ints longer = squared > best.squared;
    best = c == 0
               ? Gradient{dx, dy, squared}
               : Gradient{longer ? dx : best.dx, longer ? dy : best.dy, max(squared, best.squared)};
  }
  return best;
}

/// `low` and `high` are the squared lengths of the two halves of each quad.
struct FixedGradient {
  Shorts dx;
  Shorts dy;
  Ints low;
  Ints high;
};

template <int Channels>
HOGSCAN_INLINE FixedGradient strongest_gradient(const RowTriple<std::int16_t>& rows, int x) {
  FixedGradient best{};
  HOGSCAN_UNROLL
  for (int c = 0; c < Channels; ++c) {
    const std::ptrdiff_t at = c * rows.pitch + x;
    const Shorts dx = load<Shorts>(rows.centre + at + 2) - load<Shorts>(rows.centre + at);
    const Shorts dy = load<Shorts>(rows.below + at + 1) - load<Shorts>(rows.above + at + 1);
    const Ints low = multiply_pairs(zip_low(dx, dy), zip_low(dx, dy));
    const Ints high = multiply_pairs(zip_high(dx, dy), zip_high(dx, dy));
    const Shorts longer = narrow(best.low - low, best.high - high) < 0;
    best = c == 0 ? FixedGradient{dx, dy, low, high}
                  : FixedGradient{longer ? dx : best.dx, longer ? dy : best.dy, max(low, best.low),
                                  max(high, best.high)};
  }
  return best;
}

}  // namespace hogscan::HOGSCAN_TARGET
