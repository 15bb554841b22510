// Batch normalisation with a ReLU, for the trainer of networks.
#pragma once

#include "kernels/network.hpp"

namespace hogscan::HOGSCAN_TARGET {

constexpr float kVarianceFloor = 1e-5F;

/// Calls `visit(index of the first value, vector in the group)` down one group of channels.
template <class Visit>
HOGSCAN_INLINE void down_group(const Normalising& batch, std::ptrdiff_t channel, Visit visit) {
  for (std::ptrdiff_t at = channel; at < batch.rows * batch.channels; at += batch.channels) {
    HOGSCAN_UNROLL
    for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v) visit(at + v * kFloats, v);
  }
}

/// One vector of channels, once its moments are known.
struct Standardiser {
  Floats mean;
  Floats inverse_deviation;
  Floats gain;
  Floats shift;

  [[nodiscard]] HOGSCAN_INLINE Floats standard(Floats value) const {
    return (value - mean) * inverse_deviation;
  }
  [[nodiscard]] HOGSCAN_INLINE Floats before_relu(Floats value) const {
    return fma(standard(value), gain, shift);
  }
};

HOGSCAN_INLINE Standardiser standardiser_at(const Normalising& batch, std::ptrdiff_t channel) {
  const auto variance = load<Floats>(batch.moments + batch.channels + channel);
  return {load<Floats>(batch.moments + channel), 1 / sqrt(variance + kVarianceFloor),
          load<Floats>(batch.gains + channel), load<Floats>(batch.shifts + channel)};
}

inline void normalise_batch(const Normalising& shared, float* out) {
  const Normalising batch = shared;
  const float share = 1 / static_cast<float>(batch.rows);
  for (std::ptrdiff_t channel = 0; channel < batch.channels; channel += kChannelGroup) {
    Floats sums[kGroupVectors] = {};
    Floats squares[kGroupVectors] = {};
    down_group(batch, channel, [&](std::ptrdiff_t at, std::ptrdiff_t v) {
      const auto value = load<Floats>(batch.values + at);
      sums[v] += value;
      squares[v] = fma(value, value, squares[v]);
    });
    Standardiser own[kGroupVectors];
    for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v) {
      const std::ptrdiff_t first = channel + v * kFloats;
      const Floats mean = sums[v] * share;
      store(batch.moments + first, mean);
      store(batch.moments + batch.channels + first,
            max_with_zero(squares[v] * share - mean * mean));
      own[v] = standardiser_at(batch, first);
    }
    down_group(batch, channel, [&](std::ptrdiff_t at, std::ptrdiff_t v) {
      const Floats value = own[v].before_relu(load<Floats>(batch.values + at));
      store(out + at, min(max_with_zero(value), splat(kLargestActivation)));
    });
  }
}

inline void normalise_batch_backward(const Normalising& shared, float* gradient,
                                     float* parameters) {
  const Normalising batch = shared;
  const float share = 1 / static_cast<float>(batch.rows);
  for (std::ptrdiff_t channel = 0; channel < batch.channels; channel += kChannelGroup) {
    Standardiser own[kGroupVectors];
    for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v)
      own[v] = standardiser_at(batch, channel + v * kFloats);
    Floats of_gain[kGroupVectors] = {};
    Floats of_shift[kGroupVectors] = {};
    const auto through_relu = [&](std::ptrdiff_t at, std::ptrdiff_t v) {
      const Floats value = own[v].before_relu(load<Floats>(batch.values + at));
      return Floats(load<Ints>(gradient + at) & (value > 0) & (value < kLargestActivation));
    };
    down_group(batch, channel, [&](std::ptrdiff_t at, std::ptrdiff_t v) {
      const Floats passed = through_relu(at, v);
      of_shift[v] += passed;
      of_gain[v] = fma(passed, own[v].standard(load<Floats>(batch.values + at)), of_gain[v]);
    });
    down_group(batch, channel, [&](std::ptrdiff_t at, std::ptrdiff_t v) {
      const Floats standard = own[v].standard(load<Floats>(batch.values + at));
      const Floats centred = through_relu(at, v) - fma(standard, of_gain[v], of_shift[v]) * share;
      store(gradient + at, centred * (own[v].gain * own[v].inverse_deviation));
    });
    for (std::ptrdiff_t v = 0; v < kGroupVectors; ++v) {
      store(parameters + channel + v * kFloats, of_gain[v]);
      store(parameters + batch.channels + channel + v * kFloats, of_shift[v]);
    }
  }
}

}  // namespace hogscan::HOGSCAN_TARGET
