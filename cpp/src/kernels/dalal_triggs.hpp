// Dalal-Triggs without scatter: every bin's share of a pixel is computed in its lane and summed
// down the columns. Only those sums are pooled across.
#pragma once

#include "kernels/gradient.hpp"

namespace hogscan::HOGSCAN_TARGET {

/// A gradient, folded into the first quadrant.
struct Folded {
  Floats magnitude;
  /// Root 2 times the sine of the angle from the diagonal, which needs no choice of octant.
  Floats sine;
  /// The sign bit is set if the gradient leans left, and if it points up.
  Ints left;
  Ints up;
};

HOGSCAN_INLINE Folded fold(Floats dx, Floats dy) {
  const Floats squared = fma(dx, dx, fma(dy, dy, splat(1e-30F)));
  const Floats guess = rough_inverse_sqrt(squared);
  const Floats inverse = guess * fma(squared * guess, -0.5F * guess, splat(1.5F));
  return {(squared - 1e-30F) * inverse, (abs(dy) - abs(dx)) * inverse,
          (Ints(dx) ^ Ints(dy)) & Ints(splat(-0.0F)), Ints(dy)};
}

/// Two loops, the second a step ahead of itself: one long chain would leave the CPU waiting.
template <int Channels, bool Signed>
void angles_of(RowTriple<float> rows, FreshRow fresh, int count, int bins, float* magnitude,
               float* position) {
  const auto all = static_cast<float>(bins);
  const float half_turn = Signed ? all / 2 : all;
  const float unit = half_turn / 3.14159265F;
  // Shared between the loops, to keep the divider busy through both.
  const auto take_root = [=](int channel, int x) {
    if (fresh.fixed == nullptr || channel >= Channels) return;
    const std::ptrdiff_t at = channel * rows.pitch + x;
    store(fresh.roots + at, sqrt(load_shorts(fresh.fixed + at) * (1.0F / kFixedOne)));
  };
  int x = 0;
  for (; x < count; x += kFloats) {
    take_root(0, x);
    take_root(1, x);
    const Gradient g = strongest_gradient<Channels>(rows, x);
    store(magnitude + x, g.dx);
    store(position + x, g.dy);
  }
  for (; x < rows.pitch; x += kFloats) {
    for (int c = 0; c < Channels; ++c) take_root(c, x);
  }
  Folded next = fold(load<Floats>(magnitude), load<Floats>(position));
  for (x = 0; x < count; x += kFloats) {
    take_root(2, x);
    const Folded g = next;
    next = fold(load<Floats>(magnitude + x + kFloats), load<Floats>(position + x + kFloats));
    store(magnitude + x, g.magnitude);
    // An odd polynomial for the angle, within 0.002 degrees and exact on the axes.
    const Floats square = g.sine * g.sine;
    const Floats high = fma(square, splat(0.01082084F * unit), splat(0.00652801F * unit));
    const Floats low = fma(square, splat(0.06113197F * unit), splat(0.70691734F * unit));
    const Floats from_vertical =
        fma(fma(high, square * square, low), g.sine, splat(-half_turn / 4));
    Floats angle = Floats(Ints(from_vertical) ^ g.left) + (half_turn / 2 - 0.5F);
    if constexpr (Signed) angle += Floats((g.up >> 31) & Ints(splat(half_turn)));
    store(position + x, angle + Floats((Ints(angle) >> 31) & Ints(splat(all))));
  }
}

inline void angles(const RowTriple<float>& rows, FreshRow fresh, int count, int bins,
                   bool is_signed, float* magnitude, float* position) {
  auto* grey = is_signed ? angles_of<1, true> : angles_of<1, false>;
  auto* colour = is_signed ? angles_of<3, true> : angles_of<3, false>;
  (rows.channels == 1 ? grey : colour)(rows, fresh, count, bins, magnitude, position);
}

/// The shares of one row's pixels for `Bins` bins from `bin` on. Bin 0 also takes the last gap.
template <int Bins, bool FromZero>
HOGSCAN_INLINE void votes_of(const SlabVotes& slab, std::ptrdiff_t at, Floats bin,
                             Floats (&votes)[Bins]) {
  const auto magnitude = load<Floats>(slab.magnitude + at);
  const auto position = load<Floats>(slab.position + at);
  Floats offset = (FromZero ? position : position - bin) * magnitude;
  HOGSCAN_UNROLL
  for (int b = 0; b < Bins; ++b) {
    const Floats distance =
        FromZero && b == 0 ? min(offset, (static_cast<float>(slab.bins) - position) * magnitude)
                           : abs(offset);
    votes[b] = max_with_zero(magnitude - distance);
    offset -= magnitude;
  }
}

/// Adds rows [first, end) to the sums, leaving out the weighting `Skipped`.
template <int Bins, bool FromZero, int Skipped>
HOGSCAN_INLINE void vote_rows(const SlabVotes& slab, int x, int first, int end, Floats bin,
                              Floats (&sums)[4][Bins]) {
  _Pragma("GCC unroll 4") for (std::ptrdiff_t row = first; row < end; ++row) {
    Floats votes[Bins];
    votes_of<Bins, FromZero>(slab, row * slab.pitch + x, bin, votes);
    HOGSCAN_UNROLL
    for (int w = 0; w < 4; ++w) {
      if (w == Skipped) continue;
      const Floats weight = splat(slab.weights[row * 4 + w]);
      HOGSCAN_UNROLL
      for (int b = 0; b < Bins; ++b) sums[w][b] = fma(votes[b], weight, sums[w][b]);
    }
  }
}

/// `Usual` is 8 rows of blocks two slabs high, where a quarter of the weights are zero.
template <int Bins, bool FromZero, bool Usual>
void vote_bins(SlabVotes slab, int bin, int first, int end) {
  const Floats centre = splat(static_cast<float>(bin));
  for (int x = first; x < end; x += kFloats) {
    const std::ptrdiff_t at = bin * slab.pitch + x;
    Floats sums[4][Bins];
    const auto begin = [&](int w, bool carried) {
      HOGSCAN_UNROLL
      for (int b = 0; b < Bins; ++b) {
        sums[w][b] = carried ? load<Floats>(slab.sums[w] + at + b * slab.pitch) : Floats{};
      }
    };
    const auto finish = [&](int w) {
      HOGSCAN_UNROLL
      for (int b = 0; b < Bins; ++b) store(slab.sums[w] + at + b * slab.pitch, sums[w][b]);
    };
    HOGSCAN_UNROLL
    for (int w = 0; w < 4; ++w) begin(w, Usual ? w >= 2 : slab.carried[w]);
    if constexpr (Usual) {
      vote_rows<Bins, FromZero, 1>(slab, x, 0, 4, centre, sums);
      finish(2);
      vote_rows<Bins, FromZero, 2>(slab, x, 4, 8, centre, sums);
    } else {
      vote_rows<Bins, FromZero, -1>(slab, x, 0, slab.rows, centre, sums);
      finish(2);
    }
    finish(0);
    finish(1);
    finish(3);
  }
}

template <bool Usual>
void vote_columns(const SlabVotes& slab, int first, int end) {
  (slab.bins < 3 ? vote_bins<1, true, Usual> : vote_bins<3, true, Usual>)(slab, 0, first, end);
  int bin = slab.bins < 3 ? 1 : 3;
  for (; bin + 3 <= slab.bins; bin += 3) vote_bins<3, false, Usual>(slab, bin, first, end);
  for (; bin < slab.bins; ++bin) vote_bins<1, false, Usual>(slab, bin, first, end);
}

inline void vote_down(const SlabVotes& slab, int count) {
  constexpr int kColumns = 128;  // Their pixels stay in the first cache for all bins.
  for (int x = 0; x < count; x += kColumns) {
    (slab.usual ? vote_columns<true> : vote_columns<false>)(slab, x, min(x + kColumns, count));
  }
}

/// `Step` and `Quads` are 0 where they are only known at run time.
template <int Step, int Quads>
void pool_planes(Planes<const float> values, int any_step, const float* weights, int any_quads,
                 int count, Planes<float> out) {
  const std::ptrdiff_t step = Step > 0 ? Step : any_step;
  const std::ptrdiff_t quads = Quads > 0 ? Quads : any_quads;
  for (int plane = 0; plane < values.count; ++plane) {
    for (int i = 0; i < count; i += kFloats) {
      const float* from = values.data + plane * values.pitch + i * step;
      Floats sums[4] = {};
      for (std::ptrdiff_t q = 0; q < quads; ++q) {
        const Floats weight = repeat_quad(weights + 4 * q);
        HOGSCAN_UNROLL
        for (int j = 0; j < 4; ++j) {
          sums[j] = fma(load_quads(from + j * step + 4 * q, 4 * step), weight, sums[j]);
        }
      }
      store(out.data + plane * out.pitch + i, sum_within_quads(&sums[0]));
    }
  }
}

inline void pool_across(Planes<const float> values, int step, const float* weights, int quads,
                        int count, Planes<float> out) {
  auto* kernel = step == 8 && quads == 3 ? pool_planes<8, 3> : pool_planes<0, 0>;
  if (step == 4 && quads == 1) kernel = pool_planes<4, 1>;
  kernel(values, step, weights, quads, count, out);
}

/// The sum of `term(c)` over channels, in four chains to hide the latency of addition.
template <class Term>
HOGSCAN_INLINE Floats sum_channels(int channels, Term term) {
  Floats sums[4] = {};
  for (int c = 0; c < channels; c += 4) {
    HOGSCAN_UNROLL
    for (int i = 0; i < 4; ++i) sums[i] += term(c + i);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

inline void normalise_blocks(Planes<const float> blocks, int count, Normalisation norm, float clip,
                             float* out) {
  const int channels = (blocks.count + 3) / 4 * 4;
  const float floor = 0.1F * static_cast<float>(blocks.count);
  for (std::ptrdiff_t i = 0; i < count; i += kFloats) {
    const auto raw = [&](int c) { return load<Floats>(blocks.data + c * blocks.pitch + i); };
    const auto write = [&](auto value) {
      for (int c = 0; c < channels; c += 4) {
        const Floats four[4] = {value(c), value(c + 1), value(c + 2), value(c + 3)};
        store_interleaved(&four[0], channels, out + i * channels + c);
      }
    };
    const auto length = [&](auto value) {
      return sqrt(sum_channels(channels, [&](int c) { return value(c) * value(c); }));
    };
    if (norm == Normalisation::none) {
      write(raw);
      continue;
    }
    const bool squares = norm == Normalisation::l2_hys || norm == Normalisation::l2;
    const Floats factor = 1 / ((squares ? length(raw) : sum_channels(channels, raw)) + floor);
    if (norm == Normalisation::l2_hys) {
      const auto clipped = [&](int c) { return min(raw(c) * factor, splat(clip)); };
      const Floats again = 1 / (length(clipped) + 1e-3F);
      write([&](int c) { return clipped(c) * again; });
    } else if (norm == Normalisation::l1_sqrt) {
      write([&](int c) { return sqrt(raw(c) * factor); });
    } else {
      write([&](int c) { return raw(c) * factor; });
    }
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
