#include "scorer.hpp"

#include <algorithm>
#include <cmath>

#include "extractor.hpp"

namespace hogscan {

namespace {

/// The kernel sums 32 products in 16 bits. Weights of this size leave it a wide margin.
constexpr double kTypicalByteWeight = 18;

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

Scorer::Scorer(const Template& source, GridShape shape)
    : shape_(shape),
      length_(shape.columns * stored_channels(shape.channels)),
      pitch_(round_up(length_ + 16, 64)),
      bias_(source.bias),
      stages_(source.stages) {
  float* weights = weights_.reserve(shape.rows * pitch_);
  const float* next = source.weights.data();
  for (int y = 0; y < shape.rows; ++y) {
    for (std::ptrdiff_t x = 0; x < shape.columns; ++x, next += shape.channels) {
      std::copy_n(next, shape.channels, weights + y * pitch_ + x * stored_channels(shape.channels));
    }
  }
  if (stages_.empty()) return;
  double step = 1e-20;
  for (int y = 0; y < shape.rows; ++y) {
    double squares = 0;
    for (int i = 0; i < length_; ++i) {
      const double weight = weights[y * pitch_ + i];
      step = std::max(step, std::abs(weight) / 127);
      squares += weight * weight;
    }
    step = std::max(step, std::sqrt(squares / length_) / kTypicalByteWeight);
  }
  byte_scale_ = static_cast<float>(1 / step);
  std::int8_t* bytes = byte_weights_.reserve(shape.rows * pitch_);
  for (const Stage& stage : stages_) {
    const float* row = weights + stage.row * pitch_;
    bytes = std::transform(row, row + pitch_, bytes, [&](float weight) {
      return static_cast<std::int8_t>(std::lround(weight * byte_scale_));
    });
  }
}

struct Scorer::Scratch {
  Buffer<int> offsets;
  Buffer<float> scores;
  Buffer<float> limits;
  Buffer<const float*> float_rows;
  Buffer<const std::uint8_t*> byte_rows;
  std::vector<Hit> hits;
};

int Scorer::reject(FeatureRing& ring, WindowRun run, double threshold, Scratch& scratch,
                   const Kernels& kernels) const {
  const std::uint8_t** rows = scratch.byte_rows.reserve(shape_.rows);
  float* limits = scratch.limits.reserve(shape_.rows);
  for (int i = 0; i < shape_.rows; ++i) {
    const Stage& stage = stages_[i];
    rows[i] = ring.bytes(run.row + stage.row);
    limits[i] = (stage.intercept + stage.slope * static_cast<float>(threshold - run.prior)) *
                byte_scale_ * kByteScale;
  }
  return kernels.reject_windows({rows, shape_.rows, byte_weights_.data(), length_, pitch_}, limits,
                                scratch.offsets.data(), run.count, scratch.scores.data());
}

const std::vector<Hit>& Scorer::score(FeatureRing& ring, WindowRun run, double threshold,
                                      bool exact, const Kernels& kernels) const {
  thread_local Scratch thread_scratch;
  Scratch& scratch = thread_scratch;
  scratch.hits.clear();
  const int channels = stored_channels(shape_.channels);
  int* offsets = scratch.offsets.reserve(run.count);
  float* scores = scratch.scores.reserve(run.count);
  for (int i = 0; i < run.count; ++i) offsets[i] = (run.first + i * run.step) * channels;
  const int count =
      exact || !can_reject() ? run.count : reject(ring, run, threshold, scratch, kernels);
  if (count == 0) return scratch.hits;

  const float** rows = scratch.float_rows.reserve(shape_.rows);
  for (int y = 0; y < shape_.rows; ++y) rows[y] = ring.floats(run.row + y);
  kernels.score_windows({rows, shape_.rows, weights_.data(), length_, pitch_}, offsets, count,
                        scores);
  for (int i = 0; i < count; ++i) {
    const float score = scores[i] + bias_ + run.prior;
    if (score >= threshold) scratch.hits.push_back({offsets[i] / channels, score});
  }
  return scratch.hits;
}

}  // namespace hogscan
