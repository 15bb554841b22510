#pragma once

#include <array>

#include "hogscan/scan.hpp"
#include "image/octaves.hpp"
#include "image/rows.hpp"

namespace hogscan {

/// One pyramid level, resampled row by row. No level is ever stored whole.
class LevelRows final : public RowSource {
 public:
  void start(const Octaves& octaves, const Level& level, Resampling resampling,
             const Kernels& kernels);
  /// In place of a level: `box` in the image, stretched to `size`.
  void start(const Octaves& octaves, const Box& box, Size size, const Kernels& kernels);

  [[nodiscard]] int channels() const override { return channels_; }
  void select(int first, int pitch, Border border) override;
  void read(int y, Tone tone, float* out) override;
  /// In steps of 1 / kFixedOne.
  void read_fixed(int y, std::int16_t* out);
  /// The same for the rows [top, bottom), one after another. Faster where rows are short.
  void read_fixed(int top, int bottom, std::int16_t* out);

 private:
  /// For a run of level pixels along one axis. Area weights add up to `area_one`.
  Taps<const int> plan(const Axis& axis, int area_one, int start, int count,
                       Buffer<int>& memory) const;
  void plan_rows(int start, int count);
  const std::int16_t* source_row(int y);

  const Octaves* octaves_ = nullptr;
  const Kernels* kernels_ = nullptr;
  Axis x_{};
  Axis y_{};
  Resampling resampling_ = Resampling::antialiased;
  int channels_ = 0;
  int octave_ = 0;
  Border border_ = Border::replicate;
  int pitch_ = 0;

  /// `row_taps_` are of the level's rows [planned_top_, planned_bottom_).
  int planned_top_ = 0;
  int planned_bottom_ = 0;
  Taps<const int> row_taps_{};
  Buffer<int> row_plan_;
  Buffer<int> column_plan_;
  ColumnTaps packed_columns_{};
  Buffer<std::uint16_t> weights_;
  Buffer<std::uint16_t> byte_weights_;
  Buffer<std::uint16_t> picks_;
  Buffer<std::ptrdiff_t> group_start_;

  /// Source row y, resampled across, is kept in slot y % 3.
  std::array<int, 3> held_rows_{};
  Buffer<std::int16_t> across_;
  Buffer<std::int16_t> fixed_;
};

}  // namespace hogscan
