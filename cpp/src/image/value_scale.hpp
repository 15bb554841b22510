#pragma once

#include <cstring>

#include "hogscan/image.hpp"

namespace hogscan {

/// (value - black) * gain is on the 0..255 scale.
struct ValueScale {
  float black = 0;
  float gain = 1;
};

/// For the first `channels` of a view with pixels and with all its strides set. Throws Error for
/// floats that are out of range.
ValueScale scale_of(const ImageView& view, int channels);

inline const char* address_in(const ImageView& view, int x, int y, int channel) {
  return static_cast<const char*>(view.pixels) + y * view.stride + x * view.pixel_stride +
         channel * view.channel_stride;
}

/// The address need not be aligned.
template <class T>
T value_at(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

}  // namespace hogscan
