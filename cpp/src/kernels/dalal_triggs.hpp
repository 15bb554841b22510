// Dalal-Triggs without scatter: every pixel stays in its lane, and is summed down its column. Only
// those sums are pooled across.
//
// There is a plane of sums for each bin, and a last one for what bin 0 gets from past the last bin.
// For usual descriptors, plane b does not sum a pixel's share but its ramp, max(position, b), which
// takes one instruction instead of four. A share is the second difference of three ramps.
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

HOGSCAN_INLINE Folded fold(const Gradient& g) {
  const Floats guess = rough_inverse_sqrt(g.squared + 1e-30F);
  const Floats inverse = guess * fma(g.squared * guess, -0.5F * guess, splat(1.5F));
  return {g.squared * inverse, (abs(g.dy) - abs(g.dx)) * inverse,
          (Ints(g.dx) ^ Ints(g.dy)) & Ints(splat(-0.0F)), Ints(g.dy)};
}

template <bool Signed>
HOGSCAN_INLINE Floats position_of(const Folded& g, float bins) {
  const float half_turn = Signed ? bins / 2 : bins;
  const float unit = half_turn / 3.14159265F;
  // An odd polynomial for the angle, within 0.002 degrees and exact on the axes.
  const Floats square = g.sine * g.sine;
  Floats factor = fma(square, splat(0.01082084F * unit), splat(0.00652801F * unit));
  factor = fma(square, factor, splat(0.06113197F * unit));
  factor = fma(square, factor, splat(0.70691734F * unit));
  const Floats from_vertical = fma(factor, g.sine, splat(-half_turn / 4));
  Floats angle = Floats(Ints(from_vertical) ^ g.left) + (half_turn / 2 - 0.5F);
  if constexpr (Signed) angle += Floats((g.up >> 31) & Ints(splat(half_turn)));
  // Read without a sign, a negative angle is the larger.
  return Floats(min(UInts(angle), UInts(angle + bins)));
}

/// Each of three steps is a vector ahead of the next: one long chain would leave the CPU waiting.
template <int Channels, bool Signed>
void angles_of(RowTriple<float> rows, FreshRow fresh, int count, int bins, float* magnitude,
               float* position) {
  const auto take_root = [=](int channel, int x) {
    if (fresh.fixed == nullptr || channel >= Channels) return;
    const std::ptrdiff_t at = channel * rows.pitch + x;
    store(fresh.roots + at, sqrt(load_shorts(fresh.fixed + at)));
  };
  Folded folded = fold(strongest_gradient<Channels>(rows, 0));
  Gradient gradient = strongest_gradient<Channels>(rows, kFloats);
  int x = 0;
  for (; x < count; x += kFloats) {
    take_root(0, x);
    store(magnitude + x, folded.magnitude);
    store(position + x, position_of<Signed>(folded, static_cast<float>(bins)));
    take_root(1, x);
    folded = fold(gradient);
    take_root(2, x);
    gradient = strongest_gradient<Channels>(rows, x + 2 * kFloats);
  }
  for (; x < count + 2; x += kFloats) {
    for (int c = 0; c < Channels; ++c) take_root(c, x);
  }
}

inline void angles(const RowTriple<float>& rows, FreshRow fresh, int count, int bins,
                   bool is_signed, float* magnitude, float* position) {
  auto* grey = is_signed ? angles_of<1, true> : angles_of<1, false>;
  auto* colour = is_signed ? angles_of<3, true> : angles_of<3, false>;
  (rows.channels == 1 ? grey : colour)(rows, fresh, count, bins, magnitude, position);
}

template <bool Ramp>
HOGSCAN_INLINE Floats vote_for(Floats bin, Floats position) {
  // Neither is negative, so their order as integers is the same.
  if constexpr (Ramp) return Floats(max(Ints(position), Ints(bin)));
  return max_with_zero(1 - abs(position - bin));
}

/// Adds rows [first, end) to the sums, leaving out the weighting `Skipped`.
template <bool Ramps, int Skipped, int Count>
HOGSCAN_INLINE void vote_rows(const SlabVotes& slab, int x, int first, int end,
                              const Floats (&bins)[Count], Floats (&sums)[4][Count]) {
  _Pragma("GCC unroll 4") for (std::ptrdiff_t row = first; row < end; ++row) {
    const auto magnitude = load<Floats>(slab.magnitude + row * slab.pitch + x);
    const auto position = load<Floats>(slab.position + row * slab.pitch + x);
    HOGSCAN_UNROLL
    for (int b = 0; b < Count; ++b) {
      const Floats vote = vote_for<Ramps>(bins[b], position);
      HOGSCAN_UNROLL
      for (int w = 0; w < 4; ++w) {
        if (w != Skipped) sums[w][b] = fma(vote, magnitude * slab.weights[row * 4 + w], sums[w][b]);
      }
    }
  }
}

/// `Count` planes from `first` on.
template <int Count, bool Ramps>
void vote_planes(SlabVotes slab, int first, int columns) {
  Floats bins[Count];
  for (int b = 0; b < Count; ++b) bins[b] = splat(static_cast<float>(first + b));
  for (int x = 0; x < columns; x += kFloats) {
    const auto place = [&](int w, int b) { return slab.sums[w] + (first + b) * slab.pitch + x; };
    Floats sums[4][Count];
    const auto begin = [&](int w, bool carried) {
      HOGSCAN_UNROLL
      for (int b = 0; b < Count; ++b) sums[w][b] = carried ? load<Floats>(place(w, b)) : Floats{};
    };
    const auto finish = [&](int w) {
      HOGSCAN_UNROLL
      for (int b = 0; b < Count; ++b) store(place(w, b), sums[w][b]);
    };
    if constexpr (Ramps) {
      begin(0, false);
      begin(2, true);
      begin(3, true);
      vote_rows<true, 1>(slab, x, 0, 4, bins, sums);
      finish(2);
      begin(1, false);
      vote_rows<true, 2>(slab, x, 4, 8, bins, sums);
    } else {
      HOGSCAN_UNROLL
      for (int w = 0; w < 4; ++w) begin(w, slab.carried[w]);
      vote_rows<false, -1>(slab, x, 0, slab.rows, bins, sums);
      finish(2);
    }
    finish(0);
    finish(1);
    finish(3);
  }
}

/// As many as leave their sums in registers.
constexpr int kMostPlanes = kBytes == 64 ? 5 : 4;

template <int Most = kMostPlanes>
HOGSCAN_INLINE auto* voting_kernel(int planes, bool sums_ramps) {
  if constexpr (Most > 2) {
    if (planes < Most) return voting_kernel<Most - 1>(planes, sums_ramps);
  }
  return sums_ramps ? vote_planes<Most, true> : vote_planes<Most, false>;
}

inline void vote_down(const SlabVotes& slab, int count) {
  const int groups = (slab.planes + kMostPlanes - 1) / kMostPlanes;
  for (int group = 0; group < groups; ++group) {
    const int first = group * slab.planes / groups;
    const int end = (group + 1) * slab.planes / groups;
    voting_kernel(end - first, slab.sums_ramps)(slab, first, count);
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
  auto* kernel = step == 4 && quads == 1 ? pool_planes<4, 1> : pool_planes<0, 0>;
  kernel(values, step, weights, quads, count, out);
}

/// A block is four quads. Its left cell takes the first three, and its right cell the last three.
inline void pool_usual_blocks(Planes<const float> values, const float* left_weights,
                              const float* right_weights, int count, Planes<float> left,
                              Planes<float> right) {
  const Floats to_left[3] = {repeat_quad(left_weights), repeat_quad(left_weights + 4),
                             repeat_quad(left_weights + 8)};
  const Floats to_right[3] = {repeat_quad(right_weights + 4), repeat_quad(right_weights + 8),
                              repeat_quad(right_weights + 12)};
  for (std::ptrdiff_t plane = 0; plane < values.count; ++plane) {
    for (std::ptrdiff_t i = 0; i < count; i += kFloats) {
      const float* from = values.data + plane * values.pitch + 8 * i;
      Floats lefts[4];
      Floats rights[4];
      HOGSCAN_UNROLL
      for (int part = 0; part < 4; ++part) {
        const auto [first, second] = load_quad_pairs(from, part);
        const auto [third, fourth] = load_quad_pairs(from + 8, part);
        lefts[part] = fma(first, to_left[0], fma(second, to_left[1], third * to_left[2]));
        rights[part] = fma(second, to_right[0], fma(third, to_right[1], fourth * to_right[2]));
      }
      store(left.data + plane * left.pitch + i, sum_by_quad_pair(&lefts[0]));
      store(right.data + plane * right.pitch + i, sum_by_quad_pair(&rights[0]));
    }
  }
}

inline void bins_from_ramps(Planes<const float> ramps, int count, Planes<float> bins) {
  for (int i = 0; i < count; i += kFloats) {
    const auto ramp = [&](int r) { return load<Floats>(ramps.data + r * ramps.pitch + i); };
    const auto write = [&](int bin, Floats votes) {
      store(bins.data + bin * bins.pitch + i, max_with_zero(votes));
    };
    // All votes for the bins up to this one, but for those that bin 0 gets from past the last.
    const Floats first = ramp(1) - ramp(0);
    Floats so_far = first;
    for (int bin = 1; bin < bins.count; ++bin) {
      const Floats with_this = ramp(bin + 1) - ramp(bin);
      write(bin, with_this - so_far);
      so_far = with_this;
    }
    write(0, first + (ramp(bins.count) / static_cast<float>(bins.count) - so_far));
  }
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
    const auto write = [&](auto value) { store_interleaved(value, channels, out + i * channels); };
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
