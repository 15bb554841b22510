#pragma once

#include <cstdint>

#include "hogscan/image.hpp"
#include "image/value_scale.hpp"
#include "kernels/kernels.hpp"

namespace hogscan {

/// A checked ImageView, whose rows can be read on the 0..255 scale whatever their type.
class Pixels {
 public:
  Pixels(const ImageView& view, bool bgr, const Kernels& kernels);

  [[nodiscard]] Size size() const { return {view_.width, view_.height}; }
  /// 1 or 3.
  [[nodiscard]] int channels() const { return view_.channels == 1 ? 1 : 3; }

  /// The whole pixels in `box`, which keep their scale of values.
  [[nodiscard]] Pixels part(const Box& box) const;

  void read_floats(int x, int y, int channel, int count, float* out) const;
  /// A single plane of a colour image is its luma.
  void read_bytes(int y, Planes<std::uint8_t> out) const;

 private:
  [[nodiscard]] int stored_channel(int channel) const {
    return bgr_ && channels() == 3 ? 2 - channel : channel;
  }

  ImageView view_;
  bool bgr_;
  const Kernels* kernels_;
  ValueScale scale_;
};

}  // namespace hogscan
