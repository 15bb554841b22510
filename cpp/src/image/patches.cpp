#include "image/patches.hpp"

#include <cmath>
#include <complex>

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
    read_turned(octaves, area, place.angle, kernels);
  }
  if (place.mirrored) {
    mirror(colours_.data(), octaves.channels() * size_.height);
    mirror(mask_.data(), size_.height);
  }
  kernels.standardise_patch(raw(octaves), out);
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

void PatchCutter::read_turned(const Octaves& octaves, const Box& area, float angle,
                              const Kernels& kernels) {
  const int octave = octaves.for_box(area, size_);
  const Size source = octaves.size(octave);
  const float unit = std::ldexp(1.0F, -octave);
  const auto width = static_cast<float>(size_.width);
  const auto height = static_cast<float>(size_.height);
  const auto across = std::polar((area.x1 - area.x0) * unit / width, angle);
  const auto down =
      std::polar((area.y1 - area.y0) * unit / height, angle) * std::complex(0.0F, 1.0F);
  const std::complex centre((area.x0 + area.x1) * unit / 2 - 0.5F,
                            (area.y0 + area.y1) * unit / 2 - 0.5F);
  const auto start = centre - across * ((width - 1) / 2) - down * ((height - 1) / 2);
  kernels.read_turned({octaves.row(octave, 0),
                       source.width,
                       source.height,
                       {start.real(), start.imag()},
                       {across.real(), across.imag()},
                       {down.real(), down.imag()}},
                      raw(octaves));
}

RawPatch PatchCutter::raw(const Octaves& octaves) {
  return {colours_.data(), octaves.channels(), mask_.data(), pitch_, size_.width, size_.height};
}

}  // namespace hogscan
