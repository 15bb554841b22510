// Picks this target's primitives, and builds the rest on them. Each target supplies:
//
//   fma, fma_quad, sqrt, max_with_zero
//   min                         of floats, since `?:` with a constant compiles to two instructions
//   rough_inverse_sqrt          to 11 bits or more
//   load_quads(p, offsets)      quad i from p + offsets[i] bytes
//   store_quads(p, step, v)     quad i to p + i * step floats
//   repeat_quad, add_quads      one quad to all; the sum of all, the same for any rotation of them
//   zip_low, zip_high           a0 b0 a1 b1 ..., within each quad
//   low_halves, high_halves     a0 a1 b0 b1, within each quad
//   narrow                      saturates within each quad, which undoes zip_low and zip_high
//   narrow_in_order             saturates whole vectors to bytes
//   load_shorts                 values from 0 up, as floats
//   multiply_pairs              a0 b0 + a1 b1, ... as 32 bits
//   multiply_q15                a b / 32768, rounded, for |a| < 16384
//   add_saturated
//   weigh_bytes                 unsigned values times signed weights, added in pairs, saturated
//   mask_bits                   bit i is set if lane i of a quad's mask is
//   pick_lanes                  a shuffle of one quad, which keeps the bits of integers too
//   pick_bytes                  a shuffle within each quad, where index 128 gives 0; optional
//   pick_from_two               a shuffle of two whole vectors of 16 floats; optional
//   dot_fours                   adds four values times signed weights to each 32-bit sum, for
//                               values up to kLargestDotValue; only with HOGSCAN_DOTS
#pragma once

#if defined(HOGSCAN_TARGET_AVX512)
#include "simd/avx512.hpp"
#elif defined(HOGSCAN_TARGET_AVX2)
#include "simd/avx2.hpp"
#elif defined(__SSE2__)
#include "simd/sse2.hpp"
#elif defined(__aarch64__)
#include "simd/neon.hpp"
#else
#error "hogscan needs x86-64 or aarch64"
#endif

namespace hogscan::HOGSCAN_TARGET {

HOGSCAN_INLINE Floats splat(float value) { return value - Floats{}; }
HOGSCAN_INLINE Shorts splat_short(int value) { return static_cast<std::int16_t>(value) - Shorts{}; }
HOGSCAN_INLINE Floats to_floats(Ints a) { return __builtin_convertvector(a, Floats); }
HOGSCAN_INLINE Floats abs(Floats a) { return Floats(Ints(a) & 0x7FFFFFFF); }
HOGSCAN_INLINE Shorts abs(Shorts a) { return a < 0 ? -a : a; }

#ifdef HOGSCAN_DOTS
/// Running sums of unsigned values times signed weights. Without dot products they have 16 bits,
/// and saturate.
using ByteSums = Ints;

HOGSCAN_INLINE ByteSums add_products(ByteSums sums, Bytes values, Bytes weights) {
  if constexpr (kLargestDotValue == 255) return dot_fours(sums, values, weights);
  // As signed bytes, these are the values less 128, and -128.
  return dot_fours(sums, values ^ 128, weights) - dot_fours(Ints{}, Bytes{} + 128, weights);
}
HOGSCAN_INLINE Ints widened(ByteSums sums) { return sums; }
#else
using ByteSums = Shorts;

HOGSCAN_INLINE ByteSums add_products(ByteSums sums, Bytes values, Bytes weights) {
  return add_saturated(sums, weigh_bytes(values, weights));
}
HOGSCAN_INLINE Ints widened(ByteSums sums) { return multiply_pairs(sums, splat_short(1)); }

/// Adds to each sum the dot product of 16 values of 7 bits with its 16 weights, four from each
/// vector. The caller keeps the sums of the even and of the odd pairs within 16 bits.
HOGSCAN_INLINE Ints dot_bytes(Ints sums, const Bytes (&values)[4], const Bytes (&weights)[4]) {
  const auto pairs = [&](int i) { return weigh_bytes(values[i], weights[i]); };
  return sums + widened((pairs(0) + pairs(1)) + (pairs(2) + pairs(3)));
}
#endif

template <class Vector>
HOGSCAN_INLINE Vector min(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
HOGSCAN_INLINE Vector max(Vector a, Vector b) {
  return a > b ? a : b;
}

/// Some of a quad's lanes, in their order.
struct Selection {
  QuadInts lanes;
  int count;
};

/// Of the lanes whose mask is set.
HOGSCAN_INLINE Selection selection_of(QuadInts mask) {
  static constexpr Selection kAll[16] = {
      {{}, 0},     {{0}, 1},       {{1}, 1},       {{0, 1}, 2},      {{2}, 1},    {{0, 2}, 2},
      {{1, 2}, 2}, {{0, 1, 2}, 3}, {{3}, 1},       {{0, 3}, 2},      {{1, 3}, 2}, {{0, 1, 3}, 3},
      {{2, 3}, 2}, {{0, 2, 3}, 3}, {{1, 2, 3}, 3}, {{0, 1, 2, 3}, 4}};
  return kAll[mask_bits(mask)];
}

/// Quad i from `from + i * step`.
HOGSCAN_INLINE Floats load_quads(const float* from, std::ptrdiff_t step) {
  const std::ptrdiff_t offsets[4] = {0, 4 * step, 8 * step, 12 * step};
  return load_quads(from, &offsets[0]);
}

/// Transposes each 4 x 4 block.
HOGSCAN_INLINE void transpose(Floats (&rows)[4]) {
  const Floats a = zip_low(rows[0], rows[1]);
  const Floats b = zip_low(rows[2], rows[3]);
  const Floats c = zip_high(rows[0], rows[1]);
  const Floats d = zip_high(rows[2], rows[3]);
  rows[0] = low_halves(a, b);
  rows[1] = high_halves(a, b);
  rows[2] = low_halves(c, d);
  rows[3] = high_halves(c, d);
}

/// Element i of each quad is the sum of that quad of `rows[i]`.
HOGSCAN_INLINE Floats sum_within_quads(const Floats* rows) {
  const Floats a = zip_low(rows[0], rows[1]) + zip_high(rows[0], rows[1]);
  const Floats b = zip_low(rows[2], rows[3]) + zip_high(rows[2], rows[3]);
  return low_halves(a, b) + high_halves(a, b);
}

struct EvenAndOdd {
  Floats even;
  Floats odd;
};

/// Lane i has the sums of the even and of the odd lanes of the quad at `from + 4 * i`.
HOGSCAN_INLINE EvenAndOdd add_alternate_lanes(const float* from) {
#ifdef HOGSCAN_PICK_FROM_TWO
  const auto folded = [](const float* first) {
    const auto a = load<Floats>(first);
    const auto b = load<Floats>(first + kFloats);
    return low_halves(a, b) + high_halves(a, b);
  };
  const Floats front = folded(from);
  const Floats back = folded(from + 32);
  const Ints evens{0, 4, 8, 12, 2, 6, 10, 14, 16, 20, 24, 28, 18, 22, 26, 30};
  return {pick_from_two(front, back, evens), pick_from_two(front, back, evens + 1)};
#else
  Floats lanes[4];
  HOGSCAN_UNROLL
  for (std::ptrdiff_t i = 0; i < 4; ++i) lanes[i] = load_quads(from + 4 * i, 16);
  transpose(lanes);
  return {lanes[0] + lanes[2], lanes[1] + lanes[3]};
#endif
}

#ifdef HOGSCAN_PICK_FROM_TWO
/// The even and the odd quads of `a` and then `b`.
HOGSCAN_INLINE EvenAndOdd unzip_quads(Floats a, Floats b) {
  const Ints evens{0, 1, 2, 3, 8, 9, 10, 11, 16, 17, 18, 19, 24, 25, 26, 27};
  return {pick_from_two(a, b, evens), pick_from_two(a, b, evens + 4)};
}
#endif

/// One of four parts of the kFloats pairs of quads at `from`, in whatever order loads fastest.
HOGSCAN_INLINE EvenAndOdd load_quad_pairs(const float* from, std::ptrdiff_t part) {
#ifdef HOGSCAN_PICK_FROM_TWO
  return unzip_quads(load<Floats>(from + 32 * part), load<Floats>(from + 32 * part + 16));
#else
  return {load_quads(from + 8 * part, 32), load_quads(from + 8 * part + 4, 32)};
#endif
}

/// For four parts in that order: lane i is the sum of the quad that stands for pair i.
HOGSCAN_INLINE Floats sum_by_quad_pair(const Floats* parts) {
  const Floats sums = sum_within_quads(parts);
#ifdef HOGSCAN_PICK_FROM_TWO
  return pick_from_two(sums, sums, Ints{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
#else
  return sums;
#endif
}

/// Lane i of `plane(c)` goes to `out[i * count + c]`. `count` is a multiple of 4.
template <class Plane>
HOGSCAN_INLINE void store_interleaved(const Plane& plane, std::ptrdiff_t count, float* out) {
  const auto transposed = [&](int first, Floats(&rows)[4]) {
    HOGSCAN_UNROLL
    for (int i = 0; i < 4; ++i) rows[i] = plane(first + i);
    transpose(rows);
  };
  int c = 0;
#ifdef HOGSCAN_PICK_FROM_TWO
  // A quarter of the stores, which is worth twice the shuffles.
  for (; c + 16 <= count; c += 16) {
    Floats rows[4][4];
    HOGSCAN_UNROLL
    for (int group = 0; group < 4; ++group) transposed(c + 4 * group, rows[group]);
    HOGSCAN_UNROLL
    for (int i = 0; i < 4; ++i) {
      const EvenAndOdd front = unzip_quads(rows[0][i], rows[1][i]);
      const EvenAndOdd back = unzip_quads(rows[2][i], rows[3][i]);
      const EvenAndOdd evens = unzip_quads(front.even, back.even);
      const EvenAndOdd odds = unzip_quads(front.odd, back.odd);
      store(out + i * count + c, evens.even);
      store(out + (i + 4) * count + c, odds.even);
      store(out + (i + 8) * count + c, evens.odd);
      store(out + (i + 12) * count + c, odds.odd);
    }
  }
#endif
  for (; c < count; c += 4) {
    Floats rows[4];
    transposed(c, rows);
    HOGSCAN_UNROLL
    for (int i = 0; i < 4; ++i) store_quads(out + i * count + c, 4 * count, rows[i]);
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
