// A network's layers, as matrix products. A block of rows and one group of channels stays in
// registers, while each input is broadcast against a vector of weights.
#pragma once

#include "kernels/kernels.hpp"
#include "simd/simd.hpp"

namespace hogscan::HOGSCAN_TARGET {

constexpr int kGroupVectors = kChannelGroup / kFloats;
constexpr int kByteRows = 8 / kGroupVectors;
constexpr int kFloatRows = 12 / kGroupVectors;

using ByteSums = Ints[kByteRows * kGroupVectors];

HOGSCAN_INLINE void weigh_terms(const ByteLayer& layer, int first_row, const std::int8_t* weights,
                                ByteSums& sums) {
  const std::uint8_t* inputs[kByteRows];
  HOGSCAN_UNROLL
  for (int r = 0; r < kByteRows; ++r) inputs[r] = layer.inputs + layer.rows[first_row + r];
  for (int k = 0; k < layer.term_count; ++k, weights += std::ptrdiff_t{4} * kChannelGroup) {
    const std::ptrdiff_t term = layer.terms[k];
    HOGSCAN_UNROLL
    for (int r = 0; r < kByteRows; ++r) {
      const auto four = Bytes(load<std::int32_t>(inputs[r] + term) - Ints{});
      HOGSCAN_UNROLL
      for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v) {
        Ints& sum = sums[std::ptrdiff_t{r} * kGroupVectors + v];
        sum = dot_bytes(sum, four, load<Bytes>(weights + v * kBytes));
      }
    }
  }
}

HOGSCAN_INLINE void write_outputs(const ByteLayer& layer, std::ptrdiff_t first_row, int channel,
                                  const ByteSums& sums) {
  // Not fused, so that every target rounds alike.
  const auto output = [&](int i) {
    const int at = channel + i % kGroupVectors * kFloats;
    return to_floats(sums[i]) * load<Floats>(layer.scales + at) + load<Floats>(layer.biases + at);
  };
  const auto place = [&](int r) { return (first_row + r) * layer.channels + channel; };
  if (layer.floats_out != nullptr) {
    HOGSCAN_UNROLL
    for (int i = 0; i < kByteRows * kGroupVectors; ++i)
      store(
          layer.floats_out + place(i / kGroupVectors) + std::ptrdiff_t{i % kGroupVectors} * kFloats,
          output(i));
    return;
  }
  const auto level = [&](int i) {
    const Floats clamped = min(max_with_zero(output(i) + 0.5F), splat(kActivationOne));
    return __builtin_convertvector(clamped, Ints);
  };
  std::uint8_t bytes[kByteRows][kChannelGroup];
  store(&bytes[0], narrow_in_order(level(0), level(1), level(2), level(3)));
  store(&bytes[kByteRows / 2], narrow_in_order(level(4), level(5), level(6), level(7)));
  HOGSCAN_UNROLL
  for (int r = 0; r < kByteRows; ++r) store(layer.bytes_out + place(r), load<Quad>(&bytes[r]));
}

inline void byte_layer(const ByteLayer& shared) {
  const ByteLayer layer = shared;
  for (int channel = 0; channel < layer.channels; channel += kChannelGroup) {
    const std::int8_t* weights = layer.weights + std::ptrdiff_t{4} * channel * layer.term_count;
    for (int row = 0; row < layer.row_count; row += kByteRows) {
      ByteSums sums = {};
      weigh_terms(layer, row, weights, sums);
      write_outputs(layer, row, channel, sums);
    }
  }
}

/// Adds the terms [first, end) to one group of columns in the rows from `first_row` on.
HOGSCAN_INLINE void add_block(const FloatProduct& p, int first_row, int column, int first,
                              int end) {
  const float* left[kFloatRows];
  Floats sums[kFloatRows][kGroupVectors] = {};
  HOGSCAN_UNROLL
  for (int r = 0; r < kFloatRows; ++r)
    left[r] = p.left + p.rows[min(first_row + r, p.row_count - 1)];
  const float* right = p.right + std::ptrdiff_t{first} * p.columns + column;
  for (int k = first; k < end; ++k, right += p.columns) {
    const std::ptrdiff_t term = p.terms[k];
    HOGSCAN_UNROLL
    for (int r = 0; r < kFloatRows; ++r) {
      const Floats value = splat(left[r][term]);
      HOGSCAN_UNROLL
      for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v)
        sums[r][v] = fma(value, load<Floats>(right + v * kFloats), sums[r][v]);
    }
  }
  HOGSCAN_UNROLL
  for (int r = 0; r < kFloatRows; ++r) {
    if (first_row + r >= p.row_count) break;
    float* out = p.out + p.out_rows[first_row + r] + column;
    HOGSCAN_UNROLL
    for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v)
      store(out + v * kFloats, load<Floats>(out + v * kFloats) + sums[r][v]);
  }
}

inline void float_product(const FloatProduct& shared) {
  // So many rows and terms stay in the cache for all columns.
  constexpr int kRows = 96;
  constexpr int kTerms = 192;
  const FloatProduct p = shared;
  for (int top = 0; top < p.row_count; top += kRows) {
    for (int first = 0; first < p.term_count; first += kTerms) {
      for (int column = 0; column < p.columns; column += kChannelGroup) {
        for (int row = top; row < min(top + kRows, p.row_count); row += kFloatRows)
          add_block(p, row, column, first, min(first + kTerms, p.term_count));
      }
    }
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
