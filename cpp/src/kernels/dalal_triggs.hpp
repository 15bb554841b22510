// Dalal-Triggs without scatter: every bin's share of a pixel is computed in its lane and summed
// down the columns. Only those sums are pooled across.
#pragma once

#include "kernels/gradient.hpp"

namespace hogscan::HOGSCAN_TARGET {

template <int Channels, bool Signed>
void angles_of(RowTriple<float> rows, int count, int bins, float* magnitude, float* position) {
  const auto all = static_cast<float>(bins);
  const float half_turn = Signed ? all / 2 : all;
  const float unit = half_turn / 3.14159265F;
  for (int x = 0; x < count; x += kFloats) {
    const Gradient g = strongest_gradient<Channels>(rows, x);
    store(magnitude + x, sqrt(g.squared));
    const Floats across = abs(g.dx);
    const Floats down = abs(g.dy);
    const Floats ratio = min(across, down) / (max(across, down) + 1e-20F);
    const Floats square = ratio * ratio;
    // An odd polynomial for atan on [0, 1], within 0.005 degrees.
    Floats angle = fma(square, splat(-0.0389929F * unit), splat(0.1462766F * unit));
    angle = fma(angle, square, splat(-0.3211819F * unit));
    angle = fma(angle, square, splat(0.9992150F * unit)) * ratio;
    angle = down > across ? half_turn / 2 - angle : angle;
    if constexpr (Signed) {
      angle = g.dx < 0 ? half_turn - angle : angle;
      angle = g.dy < 0 ? all - angle : angle;
    } else {
      angle = (Ints(g.dx) ^ Ints(g.dy)) < 0 ? half_turn - angle : angle;
    }
    angle -= 0.5F;
    store(position + x, angle < 0 ? angle + all : angle);
  }
}

inline void angles(const RowTriple<float>& rows, int count, int bins, bool is_signed,
                   float* magnitude, float* position) {
  auto* grey = is_signed ? angles_of<1, true> : angles_of<1, false>;
  auto* colour = is_signed ? angles_of<3, true> : angles_of<3, false>;
  (rows.channels == 1 ? grey : colour)(rows, count, bins, magnitude, position);
}

/// Adds rows [first, end) to the sums of `Bins` bins, leaving out the weighting `Skipped`.
template <int Bins, bool Wraps, int Skipped>
HOGSCAN_INLINE void vote_rows(const SlabVotes& slab, int x, int first, int end, Floats bin,
                              Floats (&sums)[Bins][4]) {
  for (std::ptrdiff_t row = first; row < end; ++row) {
    const auto magnitude = load<Floats>(slab.magnitude + row * slab.pitch + x);
    Floats offset = load<Floats>(slab.position + row * slab.pitch + x) - bin;
    if constexpr (Wraps) offset = min(offset, static_cast<float>(slab.bins) - offset);
    offset *= magnitude;
    HOGSCAN_UNROLL
    for (int b = 0; b < Bins; ++b) {
      const Floats vote = max_with_zero(magnitude - abs(offset));
      offset -= magnitude;
      HOGSCAN_UNROLL
      for (int w = 0; w < 4; ++w) {
        if (w != Skipped) sums[b][w] = fma(vote, splat(slab.weights[row * 4 + w]), sums[b][w]);
      }
    }
  }
}

template <int Bins, bool Wraps>
HOGSCAN_INLINE void vote_bins(const SlabVotes& slab, int x, int bin) {
  const std::ptrdiff_t at = bin * slab.pitch + x;
  Floats sums[Bins][4];
  HOGSCAN_UNROLL
  for (int i = 0; i < 4 * Bins; ++i) {
    const float* start = slab.start[i / Bins];
    sums[i % Bins][i / Bins] =
        start == nullptr ? Floats{} : load<Floats>(start + at + i % Bins * slab.pitch);
  }
  const Floats centre = splat(static_cast<float>(bin));
  if (slab.split > 0) {
    vote_rows<Bins, Wraps, 1>(slab, x, 0, slab.split, centre, sums);
    vote_rows<Bins, Wraps, 2>(slab, x, slab.split, slab.rows, centre, sums);
  } else {
    vote_rows<Bins, Wraps, -1>(slab, x, 0, slab.rows, centre, sums);
  }
  HOGSCAN_UNROLL
  for (int i = 0; i < 4 * Bins; ++i) {
    store(slab.sums[i / Bins] + at + i % Bins * slab.pitch, sums[i % Bins][i / Bins]);
  }
}

inline void vote_down(const SlabVotes& votes, int count) {
  const SlabVotes slab = votes;  // A copy cannot alias the sums.
  constexpr int kTogether = kBytes == 64 ? 4 : 2;
  for (int x = 0; x < count; x += kFloats) {
    vote_bins<1, true>(slab, x, 0);
    int bin = 1;
    for (; bin + kTogether <= slab.bins; bin += kTogether)
      vote_bins<kTogether, false>(slab, x, bin);
    for (; bin < slab.bins; ++bin) vote_bins<1, false>(slab, x, bin);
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
