// Separable resampling in 16 bits: across each source row once, then down.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

/// Fetches each output's sources one by one, so it serves any ratio.
template <int TapCount>
void resample_gathered(Planes<const std::uint8_t> source, ColumnTaps taps, int count,
                       Planes<std::int16_t> out) {
  const auto offset = UShorts(splat_short(taps.is_fine ? 0x8000 : 0));
  for (int c = 0; c < source.count; ++c) {
    const std::uint8_t* row = source.data + c * source.pitch;
    for (int x = 0; x < count; x += kShorts) {
      const auto pairs_at = [&](int shift) {
        UShorts pairs{};
        HOGSCAN_UNROLL
        for (int i = 0; i < kShorts; ++i) {
          pairs[i] = load<std::uint16_t>(row + taps.first[x + i] + shift);
        }
        return pairs;
      };
      const auto weight = [&](std::ptrdiff_t tap) {
        return load<UShorts>(taps.packed.weights + tap * count + x);
      };
      const UShorts pairs = pairs_at(0);
      UShorts sum = (pairs & 255) * weight(0) + (pairs >> 8) * weight(1);
      if constexpr (TapCount == 3) sum += (pairs_at(2) & 255) * weight(2);
      store(out.data + c * out.pitch + x, sum ^ offset);
    }
  }
}

#ifdef HOGSCAN_PICK_BYTES
constexpr int kRowsAhead = 2;

/// `PlaneCount` is 0 for any number.
template <int TapCount, int PlaneCount>
void resample_picked(Planes<const std::uint8_t> source, ColumnTaps taps, int count,
                     Planes<std::int16_t> out) {
  const int planes = PlaneCount > 0 ? PlaneCount : source.count;
  for (int x = 0; x < count; x += kShorts) {
    const auto picks = load<Bytes>(taps.packed.picks + x);
    const auto third_picks = load<Bytes>(taps.packed.picks + count + x);
    const auto weights = load<Bytes>(taps.packed.byte_weights + x);
    const auto third_weights = load<Bytes>(taps.packed.weights + std::ptrdiff_t{2} * count + x);
    std::ptrdiff_t starts[kQuads];
    for (int i = 0; i < kQuads; ++i) starts[i] = taps.packed.group_start[x / 8 + i];
    _Pragma("GCC unroll 3") for (int c = 0; c < planes; ++c) {
      const auto pixels = Bytes(load_quads(source.data + c * source.pitch, &starts[0]));
      // Rows are too short for the CPU to see the next ones coming.
      if constexpr (PlaneCount > 0)
        __builtin_prefetch(source.data + (c + kRowsAhead * planes) * source.pitch + starts[0]);
      Shorts sum = weigh_bytes(pick_bytes(pixels, picks), weights);
      if constexpr (TapCount == 3)
        sum += weigh_bytes(pick_bytes(pixels, third_picks), third_weights);
      store(out.data + c * out.pitch + x, sum);
    }
  }
}

template <int TapCount>
auto* picking_kernel(int planes) {
  if (planes == 1) return resample_picked<TapCount, 1>;
  return planes == 3 ? resample_picked<TapCount, 3> : resample_picked<TapCount, 0>;
}

/// Fine weights fill their bytes, so here it is the pixels that are signed. `Near` says that the
/// taps of 8 outputs lie within 16 bytes, as on the largest levels.
template <int PlaneCount, bool Near>
void resample_fine(Planes<const std::uint8_t> source, ColumnTaps taps, int count,
                   Planes<std::int16_t> out) {
  for (int x = 0; x < count; x += kShorts) {
    const auto picks = load<Bytes>(taps.packed.picks + x);
    std::ptrdiff_t starts[kQuads];
    for (int i = 0; i < kQuads; ++i) starts[i] = taps.packed.group_start[x / 8 + i];
    HOGSCAN_UNROLL
    for (int c = 0; c < PlaneCount; ++c)
      __builtin_prefetch(source.data + (c + kRowsAhead * PlaneCount) * source.pitch + starts[0]);
    Bytes pairs[PlaneCount] = {};
    for (std::ptrdiff_t piece = 0; piece < (Near ? 16 : taps.span); piece += 16) {
      const Bytes shifted = picks - static_cast<std::uint8_t>(piece);
      const Bytes own = Near ? picks : shifted | Bytes((shifted & 0xF0) != 0);
      HOGSCAN_UNROLL
      for (int c = 0; c < PlaneCount; ++c)
        pairs[c] |=
            pick_bytes(Bytes(load_quads(source.data + c * source.pitch + piece, &starts[0])), own);
    }
    HOGSCAN_UNROLL
    for (int c = 0; c < PlaneCount; ++c)
      store(out.data + c * out.pitch + x,
            weigh_bytes(load<Bytes>(taps.packed.byte_weights + x), pairs[c] ^ 128));
  }
}

template <bool Near>
auto* fine_kernel(int planes) {
  return planes == 1 ? resample_fine<1, Near> : resample_fine<3, Near>;
}
#endif

inline void resample_across(Planes<const std::uint8_t> source, const ColumnTaps& taps, int count,
                            Planes<std::int16_t> out) {
  auto* kernel = taps.taps == 3 ? resample_gathered<3> : resample_gathered<2>;
#ifdef HOGSCAN_PICK_BYTES
  if (taps.is_fine && taps.span <= 64) {
    kernel = (taps.span <= 16 ? fine_kernel<true> : fine_kernel<false>)(source.count);
  } else if (taps.span <= 16) {
    kernel = (taps.taps == 3 ? picking_kernel<3> : picking_kernel<2>)(source.count);
  }
#endif
  kernel(source, taps, count, out);
}

inline void blend_down(const std::int16_t* const* rows, int second_weight, int third_weight,
                       int count, std::int16_t* out) {
  const std::int16_t* top = rows[0];
  const std::int16_t* middle = rows[1];
  const std::int16_t* bottom = rows[2];
  const Shorts second = splat_short(min(second_weight, 32767));
  const Shorts third = splat_short(third_weight);
  // Blending differences keeps flat areas exactly flat. Normalisation would magnify any ripple.
  const auto blend_two = [=](Shorts base, int x) {
    return base + multiply_q15(load<Shorts>(middle + x) - base, second);
  };
  if (third_weight == 0) {
    for (int x = 0; x < count; x += kShorts) store(out + x, blend_two(load<Shorts>(top + x), x));
    return;
  }
  for (int x = 0; x < count; x += kShorts) {
    const auto base = load<Shorts>(top + x);
    store(out + x, blend_two(base, x) + multiply_q15(load<Shorts>(bottom + x) - base, third));
  }
}

inline void blend_rows(const std::int16_t* rows, Taps<const int> taps, int count, int length,
                       std::int16_t* out) {
  const std::ptrdiff_t pitch = length;
  for (int y = 0; y < count; ++y, out += pitch) {
    const std::int16_t* top = rows + (taps.first[y] - taps.first[0]) * pitch;
    const Shorts second = splat_short(min(taps.second_weight[y], 32767));
    const Shorts third = splat_short(taps.third_weight[y]);
    for (int x = 0; x < length; x += kShorts) {
      const auto base = load<Shorts>(top + x);
      store(out + x, base + multiply_q15(load<Shorts>(top + pitch + x) - base, second) +
                         multiply_q15(load<Shorts>(top + 2 * pitch + x) - base, third));
    }
  }
}

inline void blend_down_rounded(const std::int16_t* const* rows, int second_weight, int count,
                               std::int16_t* out) {
  const std::int16_t* top = rows[0];
  const std::int16_t* bottom = rows[1];
  const Shorts both = zip_low(splat_short(kFineOne - second_weight), splat_short(second_weight));
  for (int x = 0; x < count; x += kShorts) {
    const auto a = load<Shorts>(top + x);
    const auto b = load<Shorts>(bottom + x);
    // In 1/64, from 128 levels below zero.
    const Shorts fine = narrow(multiply_pairs(zip_low(a, b), both) >> 10,
                               multiply_pairs(zip_high(a, b), both) >> 10);
    store(out + x, (fine + (128 * kFixedOne + kFixedOne / 2)) & -kFixedOne);
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
