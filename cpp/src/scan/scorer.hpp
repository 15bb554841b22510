#pragma once

#include <vector>

#include "hogscan/model.hpp"
#include "kernels/kernels.hpp"
#include "runtime/buffer.hpp"
#include "scan/bound.hpp"

namespace hogscan {

/// The latest rows of a grid, as floats and, for a first pass, as bytes.
class FeatureRing {
 public:
  void start(int rows, int columns, int channels, bool with_bytes);
  /// Where row `y` is to be written; call `finish_row` after that.
  float* floats(int y) { return floats_.data() + y % rows_ * pitch_; }
  std::uint8_t* bytes(int y) { return bytes_.data() + y % rows_ * pitch_; }
  void finish_row(int y, const Kernels& kernels);
  /// A finished row, from a ring with the same columns.
  void copy_row(int y, FeatureRing& from);

 private:
  int rows_ = 1;
  int values_ = 0;
  bool with_bytes_ = false;
  std::ptrdiff_t pitch_ = 0;
  Buffer<float> floats_;
  Buffer<std::uint8_t> bytes_;
};

/// Some windows in one row of a grid: `count` of them, `step` columns apart.
struct WindowRun {
  /// In the whole grid.
  int row;
  /// From the ring's first column.
  int first;
  int step;
  int count;
  /// Added to their scores.
  float prior;
  /// The lowest score to report.
  double threshold;
};

struct Hit {
  /// From the ring's first column, which is the tile's.
  int column;
  /// Without the prior.
  float score;
};

struct ScoreScratch {
  Buffer<int> offsets;
  Buffer<float> scores;
  Buffer<float> limits;
  Buffer<const float*> float_rows;
  Buffer<const std::uint8_t*> byte_rows;
  std::vector<Hit> hits;
};

/// A template laid out for the kernels.
class Scorer {
 public:
  Scorer(const Template& source, const Descriptor& descriptor);

  [[nodiscard]] GridShape shape() const { return shape_; }
  [[nodiscard]] bool needs_bytes(bool rejects_early) const {
    return bound_.has_value() || (rejects_early && !stages_.empty());
  }

  /// The windows that reach the run's threshold. The list lies in `scratch`.
  const std::vector<Hit>& score(FeatureRing& ring, WindowRun run, bool rejects_early,
                                ScoreScratch& scratch, const Kernels& kernels) const;

 private:
  void prepare_rejection();
  /// Keeps the windows that pass every stage at the front of the offsets, and returns how many.
  int reject(FeatureRing& ring, WindowRun run, ScoreScratch& scratch, const Kernels& kernels) const;
  /// The same, for those whose bound reaches the threshold.
  int sift(const ScoreBound& bound, FeatureRing& ring, WindowRun run, ScoreScratch& scratch,
           const Kernels& kernels) const;

  GridShape shape_;
  int length_;
  std::ptrdiff_t pitch_;
  float bias_;
  std::vector<Stage> stages_;
  Buffer<float> weights_;
  std::optional<ScoreBound> bound_;
  /// In the order of the stages, and times `byte_scale_`.
  Buffer<std::int8_t> byte_weights_;
  float byte_scale_ = 1;
  /// Lowers every limit where rounding features to bytes matters more than stages allow for.
  float slack_ = 0;
};

}  // namespace hogscan
