#include "image/rows.hpp"

namespace hogscan {

void ImageRows::select(int first, int pitch, Border border) {
  first_ = first;
  pitch_ = pitch;
  border_ = border;
}

void ImageRows::read(int y, Tone tone, float* out) {
  const Size size = image_->size();
  for (std::ptrdiff_t c = 0; c < channels(); ++c) {
    float* row = out + c * pitch_ - first_;
    image_->read_floats(0, inside(y, size.height, border_), static_cast<int>(c),
                        std::min(size.width, first_ + pitch_), row);
    for (int x = first_; x < 0; ++x) row[x] = row[inside(x, size.width, border_)];
    for (int x = size.width; x < first_ + pitch_; ++x) row[x] = row[inside(x, size.width, border_)];
  }
  if (tone == Tone::linear) return;
  kernels_->tone_floats(out, channels() * pitch_, tone == Tone::unit ? 255 : 1, tone == Tone::root,
                        out);
}

}  // namespace hogscan
