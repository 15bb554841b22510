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

  [[nodiscard]] int channels() const override { return channels_; }
  void select(int first, int pitch, Border border) override;
  void read(int y, Tone tone, float* out) override;
  /// In steps of 1 / kFixedOne.
  void read_fixed(int y, std::int16_t* out);

  /// The sources of one output pixel along one axis.
  struct Taps {
    int first;
    std::array<int, 3> weights;
  };

 private:
  [[nodiscard]] Taps taps_for(int index, int source_size, int level_size, int total) const;
  void plan_picks();
  const std::int16_t* source_row(int y);

  const Octaves* octaves_ = nullptr;
  const Kernels* kernels_ = nullptr;
  Size size_;
  Resampling resampling_ = Resampling::antialiased;
  int channels_ = 0;
  int octave_ = 0;
  double ratio_ = 1;
  double inverse_ratio_ = 1;
  Border border_ = Border::replicate;
  int pitch_ = 0;

  ColumnTaps taps_{};
  Buffer<int> first_;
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
