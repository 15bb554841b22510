#pragma once

#include "hogscan/descriptor.hpp"
#include "resampler.hpp"

namespace hogscan {

/// Some columns of a descriptor's grid, from one row down. Its values do not depend on which.
struct GridPart {
  /// The picture with its padding, in the row source's pixels.
  int left = 0;
  int top = 0;
  Size size;
  /// The grid starts this far into it.
  int shift_x = 0;
  int shift_y = 0;
  int first_column = 0;
  int columns = 0;
  int first_row = 0;

  /// The pixels from the grid's origin on.
  [[nodiscard]] Size gridded() const { return {size.width - shift_x, size.height - shift_y}; }
};

/// Inside the core, grid vectors are filled up with zeros to this many values.
constexpr int stored_channels(int channels) { return round_up(channels, 4); }

/// The floats that a row of `columns` vectors needs, with what kernels write past it.
constexpr std::ptrdiff_t row_room(int columns, int channels) {
  return std::ptrdiff_t{round_up(columns, 16)} * stored_channels(channels);
}

/// Turns pixel rows into grid rows, holding only a few of each.
class Extractor {
 public:
  Extractor() = default;
  virtual ~Extractor() = default;
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;
  Extractor(Extractor&&) = delete;
  Extractor& operator=(Extractor&&) = delete;

  /// `out` has `row_room`.
  virtual void next_row(float* out) = 0;
};

/// Where an extractor's pixels come from. If `fixed` is set, it is the same source, which also has
/// 16-bit rows. Unless `exact`, gradients may be taken in integers.
struct PixelSupply {
  RowSource* rows = nullptr;
  LevelRows* fixed = nullptr;
  bool exact = true;
};

/// These restart the calling thread's one extractor of a kind, which keeps its scratch memory.
Extractor& start_extractor(const DalalTriggs& descriptor, PixelSupply supply, const GridPart& part,
                           const Kernels& kernels);
Extractor& start_extractor(const Felzenszwalb& descriptor, PixelSupply supply, const GridPart& part,
                           const Kernels& kernels);
Extractor& start_extractor(const Descriptor& descriptor, PixelSupply supply, const GridPart& part,
                           const Kernels& kernels);

/// Writes `shape.rows` rows without their filling.
void extract_packed(Extractor& extractor, GridShape shape, float* out);

}  // namespace hogscan
