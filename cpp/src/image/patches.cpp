#include "image/patches.hpp"

#include <cmath>

namespace hogscan {

namespace {

constexpr std::int16_t kInside = -1;

/// The first of `count` pixels over start..end whose centre lies at or past `edge`.
int first_past(double edge, double start, double end, int count) {
  const double place = std::ceil((edge - start) / (end - start) * count - 0.5);
  return static_cast<int>(std::clamp<double>(place, 0, count));
}

}  // namespace

void PatchCutter::cut(const Octaves& octaves, const PatchShape& shape, const PatchPlace& place,
                      const Kernels& kernels, std::uint8_t* out) {
  size_ = shape.size;
  pitch_ = round_up(size_.width, kernels.lanes);
  const std::ptrdiff_t plane = pitch_ * size_.height;
  colours_.reserve(octaves.channels() * plane);
  std::fill_n(mask_.reserve(plane), plane, 0);

  const Box& box = place.box;
  const float across = shape.context * (box.x1 - box.x0);
  const float down = shape.context * (box.y1 - box.y0);
  const Box area{box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down};
  if (place.angle == 0) {
    read_upright(octaves, area, kernels);
  } else {
    read_turned(octaves, area, place.angle);
  }
  if (place.mirrored) {
    mirror(colours_.data(), octaves.channels() * size_.height);
    mirror(mask_.data(), size_.height);
  }
  kernels.standardise_patch(
      {colours_.data(), octaves.channels(), mask_.data(), pitch_, size_.width, size_.height}, out);
}

void PatchCutter::mirror(std::int16_t* rows, int count) const {
  for (int i = 0; i < count; ++i, rows += pitch_) std::reverse(rows, rows + size_.width);
}

void PatchCutter::read_upright(const Octaves& octaves, const Box& area, const Kernels& kernels) {
  const Size image = octaves.size(0);
  const int left = first_past(0, area.x0, area.x1, size_.width);
  const int right = first_past(image.width, area.x0, area.x1, size_.width);
  const int top = first_past(0, area.y0, area.y1, size_.height);
  const int bottom = first_past(image.height, area.y0, area.y1, size_.height);
  if (left == right || top == bottom) return;
  source_.start(octaves, area, size_, kernels);
  source_.select(0, static_cast<int>(pitch_), Border::replicate);
  source_.read_fixed(top, bottom, colours_.data() + top * pitch_ * octaves.channels());
  std::int16_t* mask = mask_.data() + top * pitch_;
  std::fill(mask + left, mask + right, kInside);
  for (int y = 1; y < bottom - top; ++y) std::copy_n(mask, pitch_, mask + y * pitch_);
}

void PatchCutter::read_turned(const Octaves& octaves, const Box& area, float angle) {
  const int octave = octaves.for_box(area, size_);
  const Size source = octaves.size(octave);
  const float unit = std::ldexp(1.0F, -octave);
  const float step_x = (area.x1 - area.x0) * unit / static_cast<float>(size_.width);
  const float step_y = (area.y1 - area.y0) * unit / static_cast<float>(size_.height);
  const float cos = std::cos(angle);
  const float sin = std::sin(angle);
  const Planes<const std::uint8_t> planes = octaves.row(octave, 0);
  const std::ptrdiff_t row_pitch = planes.pitch * planes.count;
  const auto last_x = static_cast<float>(source.width - 1);
  const auto last_y = static_cast<float>(source.height - 1);
  for (int y = 0; y < size_.height; ++y) {
    const float down = static_cast<float>(2 * y + 1 - size_.height) / 2 * step_y;
    std::int16_t* out = colours_.data() + y * pitch_ * planes.count;
    for (int x = 0; x < size_.width; ++x) {
      const float across = static_cast<float>(2 * x + 1 - size_.width) / 2 * step_x;
      // Counted from the centre of the octave's first pixel.
      const float u = (area.x0 + area.x1) * unit / 2 + cos * across - sin * down - 0.5F;
      const float v = (area.y0 + area.y1) * unit / 2 + sin * across + cos * down - 0.5F;
      if (u < -0.5F || v < -0.5F || u > last_x + 0.5F || v > last_y + 0.5F) continue;
      const auto fine_u = static_cast<int>(std::clamp(u, 0.0F, last_x) * kFixedOne);
      const auto fine_v = static_cast<int>(std::clamp(v, 0.0F, last_y) * kFixedOne);
      const int right = fine_u % kFixedOne;
      const int below = fine_v % kFixedOne;
      const std::uint8_t* upper = planes.data + fine_v / kFixedOne * row_pitch + fine_u / kFixedOne;
      const std::uint8_t* lower = below > 0 ? upper + row_pitch : upper;
      for (int c = 0; c < planes.count; ++c, upper += planes.pitch, lower += planes.pitch) {
        const int above = upper[0] * (kFixedOne - right) + upper[1] * right;
        const int under = lower[0] * (kFixedOne - right) + lower[1] * right;
        out[c * pitch_ + x] =
            static_cast<std::int16_t>(above + (under - above) * below / kFixedOne);
      }
      mask_.data()[y * pitch_ + x] = kInside;
    }
  }
}

}  // namespace hogscan
