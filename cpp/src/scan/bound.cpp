#include "scan/bound.hpp"

#include <algorithm>
#include <cmath>

#include "features/extractor.hpp"

namespace hogscan {

namespace {

/// The largest sum of 32 bits, over the largest product of two bytes.
constexpr std::ptrdiff_t kMostWeights = 0x7FFFFFFF / (127 * 161);
/// Of the weights' total size. It covers the rounding of floats, in both sums.
constexpr double kFloatError = 2e-4;

/// The most that one row can add to a 16-bit sum of `sift_windows`, with features of length 1.
/// Only positive weights count, since a sum that saturates below is too high, which is safe.
double largest_short_sum(const float* row, int length) {
  double largest = 0;
  for (const int vector : {16, 32, 64}) {
    for (int run = 0; run < length; run += kSiftedRun * vector) {
      const int end = std::min(run + kSiftedRun * vector, length);
      for (int lane = run; lane < std::min(run + vector, end); lane += 2) {
        double sum = 0;
        for (int i = lane; i < end; i += vector)
          sum += std::hypot(std::max(row[i], 0.0F), std::max(row[i + 1], 0.0F));
        largest = std::max(largest, sum);
      }
    }
  }
  return largest;
}

double step_of(Planes<const float> weights, int length) {
  // Rounding lengthens a pair of features, and each pair of weights, by less than 1.
  constexpr double kRoom = 32767 / (kByteScale + 1) - kSiftedRun;
  double step = 1e-20;
  for (int y = 0; y < weights.count; ++y) {
    const float* row = weights.data + y * weights.pitch;
    step = std::max(step, largest_short_sum(row, length) / kRoom);
    for (int i = 0; i < length; ++i) step = std::max(step, std::abs(row[i]) / 127.0);
  }
  return step;
}

}  // namespace

std::optional<ScoreBound> ScoreBound::of(const Descriptor& descriptor, GridShape shape,
                                         Planes<const float> weights) {
  const auto* blocks = std::get_if<DalalTriggs>(&descriptor);
  if (blocks == nullptr || blocks->normalisation == Normalisation::none) return std::nullopt;
  if (weights.count * weights.pitch > kMostWeights) return std::nullopt;
  return ScoreBound(shape, weights);
}

ScoreBound::ScoreBound(GridShape shape, Planes<const float> weights)
    : step_(step_of(weights, shape.columns * stored_channels(shape.channels))) {
  std::int8_t* bytes = weights_.reserve(weights.count * weights.pitch);
  for (std::ptrdiff_t y = 0; y < shape.rows; ++y) {
    for (std::ptrdiff_t x = 0; x < shape.columns; ++x) {
      const std::ptrdiff_t first = y * weights.pitch + x * stored_channels(shape.channels);
      double shortfall_squares = 0;
      for (std::ptrdiff_t i = first; i < first + shape.channels; ++i) {
        bytes[i] = static_cast<std::int8_t>(std::lround(weights.data[i] / step_));
        const double rounded = bytes[i] * step_;
        slack_ += std::abs(rounded) * (0.5 / kByteScale + kFloatError);
        shortfall_squares += std::pow(std::max(weights.data[i] - rounded, 0.0), 2);
      }
      // Features are not negative, so Cauchy-Schwarz bounds what the shortfalls of a vector lose.
      slack_ += (1 + kFloatError) * std::sqrt(shortfall_squares);
    }
  }
}

float ScoreBound::limit_for(double needed) const {
  return static_cast<float>(std::clamp((needed - slack_) / step_ * kByteScale - 1, -1e30, 1e30));
}

}  // namespace hogscan
