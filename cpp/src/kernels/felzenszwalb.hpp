// Felzenszwalb's channels. A pixel votes for one direction of 18, so here a scatter is cheapest:
// one multiply-add puts its shares into all four cells around it.
#pragma once

#include "kernels/gradient.hpp"

namespace hogscan::HOGSCAN_TARGET {

/// Votes are gathered for this many cells at a time, so that they stay in the first cache.
constexpr int kChunk = 32;
/// Floats per direction in a chunk: a quad for each gap between cell centres, and some spare.
constexpr int kChunkPitch = 4 * (kChunk + 4);

constexpr float kTan10 = 0.17632698F;
constexpr float kTan20 = 0.36397023F;
constexpr float kTan30 = 0.57735027F;
constexpr float kTan40 = 0.83909963F;

/// From the direction within the quadrant (0 to 4) and sign masks, to an offset into a chunk.
template <class Vector>
HOGSCAN_INLINE Vector unfold_direction(Vector folded, Vector left, Vector up) {
  const Vector flipped = left ^ up;
  const Vector direction = (folded ^ flipped) + (flipped & 10) + (up & 9);
  return (direction & (direction < kDirections)) * kChunkPitch;
}

template <int Channels>
void directions_of(RowTriple<float> rows, int count, float* magnitude, std::uint16_t* direction) {
  using Narrow = std::uint16_t __attribute__((vector_size(kBytes / 2)));
  for (int x = 0; x < count; x += kFloats) {
    const Gradient g = strongest_gradient<Channels>(rows, x);
    store(magnitude + x, sqrt(g.squared));
    const Floats across = abs(g.dx);
    const Floats down = abs(g.dy);
    const Ints folded = -((down > across * kTan10) + (down > across * kTan30) +
                          (down * kTan40 > across) + (down * kTan20 > across));
    const Ints up = g.dy < 0;
    const Ints left = (g.dx < 0) | ((g.dx == 0) & up);
    store(direction + x, __builtin_convertvector(unfold_direction(folded, left, up), Narrow));
  }
}

inline void directions(const RowTriple<float>& rows, int count, float* magnitude,
                       std::uint16_t* direction) {
  (rows.channels == 1 ? directions_of<1> : directions_of<3>)(rows, count, magnitude, direction);
}

template <int Channels>
void fixed_directions_of(RowTriple<std::int16_t> rows, int count, float* magnitude,
                         std::uint16_t* direction) {
  const auto times = [](Shorts value, float factor) {
    return multiply_q15(value, splat_short(static_cast<int>(factor * 32768)));
  };
  // Each gradient is fetched a step early, so that its square roots do not wait at the chain's end.
  FixedGradient next = strongest_gradient<Channels>(rows, 0);
  for (int x = 0; x < count; x += kShorts) {
    const FixedGradient g = next;
    store_quads(magnitude + x, 8, sqrt(to_floats(g.low)));
    store_quads(magnitude + x + 4, 8, sqrt(to_floats(g.high)));
    next = strongest_gradient<Channels>(rows, x + kShorts);
    const Shorts across = abs(g.dx);
    const Shorts down = abs(g.dy);
    const Shorts folded = -((down > times(across, kTan10)) + (down > times(across, kTan30)) +
                            (times(down, kTan40) > across) + (times(down, kTan20) > across));
    const Shorts up = g.dy >> 15;
    store(direction + x, unfold_direction(folded, (g.dx + up) >> 15, up));
  }
}

inline void directions_fixed(const RowTriple<std::int16_t>& rows, int count, float* magnitude,
                             std::uint16_t* direction) {
  auto* kernel = rows.channels == 1 ? fixed_directions_of<1> : fixed_directions_of<3>;
  kernel(rows, count, magnitude, direction);
}

/// Scatters the gaps [first, first + count), rounded up to four, to the quads from `chunk` on.
template <int Cell>
HOGSCAN_INLINE void scatter(const CellVotes& votes, int first, int count, float* chunk) {
  const std::ptrdiff_t cell = Cell > 0 ? Cell : votes.cell;
  for (int row = votes.first_row; row < votes.end_row; ++row) {
    for (int phase = 0; phase < cell; ++phase) {
      const auto shares = load<Quad>(votes.shares + 4 * (row * cell + phase));
      const std::ptrdiff_t start = row * votes.pitch + first * cell + phase;
      const float* magnitude = votes.magnitude + start;
      const std::uint16_t* direction = votes.direction + start;
      // Successive votes go to different gaps, so none waits for the one before it.
      for (float* quads = chunk; quads < chunk + std::ptrdiff_t{4} * count; quads += 16) {
        HOGSCAN_UNROLL
        for (std::ptrdiff_t i = 0; i < 4; ++i) {
          std::size_t at = direction[i * cell];
          const Quad sum =
              fma_quad(magnitude[i * cell] - Quad{}, shares, load<Quad>(quads + 4 * i + at));
          // Or the compiler spends an instruction on sharing the address with the load.
          asm("" : "+r"(at));
          store(quads + 4 * i + at, sum);
        }
        magnitude += 4 * cell;
        direction += 4 * cell;
      }
    }
  }
}

template <int Cell>
void vote_cells_of(CellVotes votes) {
  // Quad 3 of a direction is the last gap of the chunk before, and this chunk's gaps follow.
  alignas(64) float chunk[kDirections * kChunkPitch] = {};
  for (int first = 0; first <= votes.cells; first += kChunk) {
    const int count = min(kChunk, votes.cells + 1 - first);
    scatter<Cell>(votes, first, count, &chunk[16]);
    for (std::ptrdiff_t d = 0; d < kDirections; ++d) {
      float* quads = &chunk[d * kChunkPitch + 16];
      for (std::ptrdiff_t i = 0; i < count; i += kFloats) {
        // A cell is the right shares of one gap and the left shares of the next, side by side.
        const EvenAndOdd shares = add_alternate_lanes(quads + 4 * i - 2);
        const std::ptrdiff_t at = d * votes.cell_pitch + first + i - 1;
        store(votes.upper + at, load<Floats>(votes.upper + at) + shares.even);
        store(votes.lower + at, shares.odd);
      }
      if (first + kChunk > votes.cells) continue;
      store(quads - 4, load<Quad>(quads + std::ptrdiff_t{4} * (kChunk - 1)));
      HOGSCAN_UNROLL
      for (int i = 0; i < 4 * kChunk; i += kFloats) store(quads + i, Floats{});
    }
  }
}

inline void vote_cells(const CellVotes& votes) {
  switch (votes.cell) {
    case 4: return vote_cells_of<4>(votes);
    case 6: return vote_cells_of<6>(votes);
    case 8: return vote_cells_of<8>(votes);
    default: return vote_cells_of<0>(votes);
  }
}

inline void cell_energy(const float* histogram, std::ptrdiff_t pitch, int count, float* out) {
  for (int i = 0; i < count; i += kFloats) {
    Floats energy{};
    HOGSCAN_UNROLL
    for (int d = 0; d < 9; ++d) {
      const float* from = histogram + d * pitch + i;
      const Floats both = load<Floats>(from) + load<Floats>(from + 9 * pitch);
      energy = fma(both, both, energy);
    }
    store(out + i, energy);
  }
}

inline void block_factors(const float* upper, const float* lower, int count, float* out) {
  const auto pair = [](const float* from) { return load<Floats>(from) + load<Floats>(from + 1); };
  for (int i = 0; i < count; i += kFloats) {
    store(out + i, 1 / sqrt(pair(upper + i) + pair(lower + i) + 1e-4F));
  }
}

/// Luma, two chroma differences and gradient magnitude, at the scales that detected people best.
HOGSCAN_INLINE void colour_channels(const CellRow& row, std::ptrdiff_t i, Floats votes,
                                    Floats* out) {
  const auto red = load<Floats>(row.colour + i);
  const auto green = load<Floats>(row.colour + row.pitch + i);
  const auto blue = load<Floats>(row.colour + 2 * row.pitch + i);
  const Floats luma = 0.299F * red + 0.587F * green + 0.114F * blue;
  const auto chroma = [](Floats difference) {
    return min(max_with_zero(0.75F + 4 * difference), splat(1.5F));
  };
  out[0] = luma;
  out[1] = chroma(red - luma);
  out[2] = chroma(blue - luma);
  out[3] = 2 * sqrt(votes * row.inverse_area);
}

template <int Channels>
void normalise_cells_of(CellRow row, int count, float* out) {
  for (std::ptrdiff_t i = 0; i < count; i += kFloats) {
    // Halved here, with the cap, to save halving each sum.
    const Floats factors[4] = {
        0.5F * load<Floats>(row.factors_above + i), 0.5F * load<Floats>(row.factors_above + i + 1),
        0.5F * load<Floats>(row.factors_below + i), 0.5F * load<Floats>(row.factors_below + i + 1)};
    // Capping the votes instead of their products lets each product join its sum.
    const Floats caps[4] = {0.1F / factors[0], 0.1F / factors[1], 0.1F / factors[2],
                            0.1F / factors[3]};
    const auto clipped = [&](Floats value, int f) { return min(value, caps[f]); };
    const auto summed = [&](Floats value) {
      Floats sum = clipped(value, 0) * factors[0];
      HOGSCAN_UNROLL
      for (int f = 1; f < 4; ++f) sum = fma(clipped(value, f), factors[f], sum);
      return sum;
    };
    Floats planes[Channels];
    Floats texture[4] = {};
    Floats votes{};
    for (int d = 0; d < 9; ++d) {
      const auto forward = load<Floats>(row.histogram + d * row.pitch + i);
      const auto backward = load<Floats>(row.histogram + (d + 9) * row.pitch + i);
      const Floats both = forward + backward;
      planes[d] = summed(forward);
      planes[d + 9] = summed(backward);
      planes[d + 18] = summed(both);
      HOGSCAN_UNROLL
      for (int f = 0; f < 4; ++f) texture[f] += clipped(both, f);
      votes += both;
    }
    for (int f = 0; f < 4; ++f)
      planes[27 + f] = texture[f] * factors[f] * 0.47140452F;  // 2 / sqrt(18)
    if constexpr (Channels == 36) colour_channels(row, i, votes, &planes[31]);
    planes[Channels - 1] = Floats{};
    store_interleaved([&](int c) { return planes[c]; }, Channels, out + i * Channels);
  }
}

inline void normalise_cells(const CellRow& row, int count, float* out) {
  (row.colour == nullptr ? normalise_cells_of<32> : normalise_cells_of<36>)(row, count, out);
}

inline void add_floats(const float* values, int count, float* sums) {
  for (int x = 0; x < count; x += kFloats) {
    store(sums + x, load<Floats>(sums + x) + load<Floats>(values + x));
  }
}

inline void add_fixed(const std::int16_t* values, int count, int shift, std::int16_t* sums) {
  for (int x = 0; x < count; x += kShorts) {
    store(sums + x, load<Shorts>(sums + x) + (load<Shorts>(values + x) >> shift));
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
