#pragma once

#include <array>
#include <vector>

#include "image/pixels.hpp"
#include "runtime/buffer.hpp"
#include "runtime/team.hpp"

namespace hogscan {

/// The image as 8-bit planes, and copies of it that are halved again and again.
class Octaves {
 public:
  /// A level is resampled by less than this, so that 8 outputs read at most 16 bytes.
  static constexpr double kLargestRatio = 1.84;

  /// The octave that a level of this scale is resampled from.
  static int for_scale(double scale);

  /// Makes octaves 0 to `last`.
  void build(const Pixels& image, bool grey, int last, Team& team, const Kernels& kernels,
             std::vector<double>* seconds);

  /// The one among those built that `box` is resampled from, to be stretched to `size`.
  [[nodiscard]] int for_box(const Box& box, Size size) const;

  /// Frees the planes if they are too large to be worth keeping for the next call.
  void trim();

  /// Also if it has three channels that are equal.
  [[nodiscard]] bool is_grey() const;
  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] Size size(int octave) const { return octaves_.at(octave).size; }
  [[nodiscard]] Planes<const std::uint8_t> row(int octave, int y) const;

 private:
  struct Octave {
    Size size;
    std::ptrdiff_t pitch = 0;
    std::uint8_t* data = nullptr;
  };

  void fill_row(const Pixels& image, int octave, int y, const Kernels& kernels) const;

  std::array<Octave, 32> octaves_{};
  int channels_ = 1;
  int last_ = 0;
  Buffer<std::uint8_t> memory_;
};

}  // namespace hogscan
