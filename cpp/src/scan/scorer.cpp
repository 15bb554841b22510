#include "scan/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "features/extractor.hpp"

namespace hogscan {

namespace {

/// The kernel sums 32 products in 16 bits. Weights of this size leave it a wide margin.
constexpr double kTypicalByteWeight = 18;
/// The rounding error in a running sum that a stage's limit allows for.
constexpr double kAllowedRounding = 0.04;

/// Unnormalised features have no upper bound.
bool fits_bytes(const Descriptor& descriptor) {
  const auto* blocks = std::get_if<DalalTriggs>(&descriptor);
  return blocks == nullptr || blocks->normalisation != Normalisation::none;
}

}  // namespace

void FeatureRing::start(int rows, int columns, int channels, bool with_bytes) {
  rows_ = rows;
  values_ = columns * stored_channels(channels);
  with_bytes_ = with_bytes;
  // The extra cache line keeps the rows of a column out of one cache set.
  pitch_ = row_room(columns, channels) + 64;
  floats_.reserve(rows * pitch_);
  if (with_bytes) bytes_.reserve(rows * pitch_);
}

void FeatureRing::finish_row(int y, const Kernels& kernels) {
  if (with_bytes_) kernels.quantise(floats(y), values_, bytes(y));
}

void FeatureRing::copy_row(int y, FeatureRing& from) {
  std::copy_n(from.floats(y), values_, floats(y));
  if (with_bytes_) std::copy_n(from.bytes(y), values_, bytes(y));
}

Scorer::Scorer(const Template& source, const Descriptor& descriptor)
    : shape_(grid_shape(descriptor, source.window)),
      length_(shape_.columns * stored_channels(shape_.channels)),
      pitch_(round_up(length_ + 16, 64)),
      bias_(source.bias) {
  float* weights = weights_.reserve(shape_.rows * pitch_);
  const float* next = source.weights.data();
  for (int y = 0; y < shape_.rows; ++y) {
    for (std::ptrdiff_t x = 0; x < shape_.columns; ++x, next += shape_.channels) {
      std::copy_n(next, shape_.channels,
                  weights + y * pitch_ + x * stored_channels(shape_.channels));
    }
  }
  if (fits_bytes(descriptor)) stages_ = source.stages;
  if (!stages_.empty()) prepare_rejection();
  bound_ = ScoreBound::of(descriptor, shape_, {weights, pitch_, shape_.rows});
}

void Scorer::prepare_rejection() {
  const float* weights = weights_.data();
  double step = 1e-20;
  double all_squares = 0;
  for (int y = 0; y < shape_.rows; ++y) {
    double squares = 0;
    for (int i = 0; i < length_; ++i) {
      const double weight = weights[y * pitch_ + i];
      step = std::max(step, std::abs(weight) / 127);
      squares += weight * weight;
    }
    step = std::max(step, std::sqrt(squares / length_) / kTypicalByteWeight);
    all_squares += squares;
  }
  const double rounding_deviation = std::sqrt(all_squares / 12) / kByteScale;
  slack_ = static_cast<float>(std::max(4 * rounding_deviation - kAllowedRounding, 0.0));
  byte_scale_ = static_cast<float>(1 / step);
  std::int8_t* bytes = byte_weights_.reserve(shape_.rows * pitch_);
  for (const Stage& stage : stages_) {
    const float* row = weights + stage.row * pitch_;
    bytes = std::transform(row, row + pitch_, bytes, [&](float weight) {
      return static_cast<std::int8_t>(std::lround(weight * byte_scale_));
    });
  }
}

int Scorer::reject(FeatureRing& ring, WindowRun run, ScoreScratch& scratch,
                   const Kernels& kernels) const {
  const std::uint8_t** rows = scratch.byte_rows.reserve(shape_.rows);
  float* limits = scratch.limits.reserve(shape_.rows);
  const auto needed = static_cast<float>(run.threshold - run.prior - bias_);
  for (int i = 0; i < shape_.rows; ++i) {
    const Stage& stage = stages_[i];
    rows[i] = ring.bytes(run.row + stage.row);
    limits[i] = (stage.intercept + stage.slope * needed - slack_) * byte_scale_ * kByteScale;
  }
  return kernels.reject_windows({rows, shape_.rows, byte_weights_.data(), length_, pitch_}, limits,
                                scratch.offsets.data(), run.count, scratch.scores.data());
}

int Scorer::sift(const ScoreBound& bound, FeatureRing& ring, WindowRun run, ScoreScratch& scratch,
                 const Kernels& kernels) const {
  const std::uint8_t** rows = scratch.byte_rows.reserve(shape_.rows);
  for (int y = 0; y < shape_.rows; ++y) rows[y] = ring.bytes(run.row + y);
  // The bias and the prior are added in floats, which round.
  const double rounding = 1e-6 * (std::abs(bias_) + std::abs(run.prior) + std::abs(run.threshold));
  const float limit = bound.limit_for(run.threshold - run.prior - bias_ - rounding);
  return kernels.sift_windows({rows, shape_.rows, bound.weights(), length_, pitch_}, limit,
                              scratch.offsets.data(), run.count);
}

const std::vector<Hit>& Scorer::score(FeatureRing& ring, WindowRun run, bool rejects_early,
                                      ScoreScratch& scratch, const Kernels& kernels) const {
  scratch.hits.clear();
  const int channels = stored_channels(shape_.channels);
  int* offsets = scratch.offsets.reserve(run.count);
  float* scores = scratch.scores.reserve(run.count);
  for (int i = 0; i < run.count; ++i) offsets[i] = (run.first + i * run.step) * channels;
  int count = run.count;
  if (rejects_early && !stages_.empty()) {
    count = reject(ring, run, scratch, kernels);
  } else if (bound_) {
    count = sift(*bound_, ring, run, scratch, kernels);
  }
  if (count == 0) return scratch.hits;

  const float** rows = scratch.float_rows.reserve(shape_.rows);
  for (int y = 0; y < shape_.rows; ++y) rows[y] = ring.floats(run.row + y);
  kernels.score_windows({rows, shape_.rows, weights_.data(), length_, pitch_}, offsets, count,
                        scores);
  for (int i = 0; i < count; ++i) {
    const float score = scores[i] + bias_;
    if (score + run.prior >= run.threshold) scratch.hits.push_back({offsets[i] / channels, score});
  }
  return scratch.hits;
}

}  // namespace hogscan
