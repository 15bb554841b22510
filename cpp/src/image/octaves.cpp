#include "image/octaves.hpp"

#include <algorithm>

namespace hogscan {

namespace {

/// A band of 32 rows is halved up to five times while it is in the cache.
constexpr int kHalvingsPerPass = 5;
constexpr std::size_t kBytesToKeep = std::size_t{48} << 20;

}  // namespace

int Octaves::for_scale(double scale) {
  int octave = 0;
  while (scale >= kLargestRatio * (1 << octave) && octave < 30) ++octave;
  return octave;
}

int Octaves::for_box(const Box& box, Size size) const {
  const double across = double{box.x1 - box.x0} / size.width;
  const double down = double{box.y1 - box.y0} / size.height;
  return std::min(for_scale(std::max(across, down)), last_);
}

Planes<const std::uint8_t> Octaves::row(int octave, int y) const {
  const Octave& planes = octaves_[octave];
  return {planes.data + planes.pitch * channels_ * y, planes.pitch, channels_};
}

bool Octaves::is_grey() const {
  for (int y = 0; y < size(0).height; ++y) {
    const auto [first, pitch, count] = row(0, y);
    for (int c = 1; c < count; ++c) {
      if (!std::equal(first, first + size(0).width, first + c * pitch)) return false;
    }
  }
  return true;
}

void Octaves::fill_row(const Pixels& image, int octave, int y, const Kernels& kernels) const {
  const Octave& to = octaves_[octave];
  std::uint8_t* out = to.data + to.pitch * channels_ * y;
  if (octave == 0) image.read_bytes(y, {out, to.pitch, channels_});
  for (int c = 0; c < channels_; ++c, out += to.pitch) {
    if (octave > 0) {
      const auto upper = row(octave - 1, 2 * y);
      const auto lower = row(octave - 1, std::min(2 * y + 1, size(octave - 1).height - 1));
      kernels.halve(upper.data + c * upper.pitch, lower.data + c * lower.pitch, to.size.width, out);
    }
    out[to.size.width] = out[to.size.width - 1];  // For halving an odd width.
  }
}

void Octaves::build(const Pixels& image, bool grey, int last, Team& team, const Kernels& kernels,
                    std::vector<double>* seconds) {
  channels_ = grey ? 1 : image.channels();
  last_ = last;
  const auto bytes_of = [&](const Octave& octave) {
    return octave.pitch * channels_ * octave.size.height;
  };
  std::ptrdiff_t bytes = 0;
  Size size = image.size();
  for (int i = 0; i <= last; ++i) {
    // Halving reads up to 64 bytes past a row, which must not be another thread's.
    octaves_.at(i) = {size, round_up(size.width + 1, 64) + 64, nullptr};
    bytes += bytes_of(octaves_[i]);
    size = {(size.width + 1) / 2, (size.height + 1) / 2};
  }
  std::uint8_t* next = memory_.reserve(bytes + 8 * octaves_[0].pitch);  // Prefetching looks ahead.
  for (int i = 0; i <= last; ++i) {
    octaves_[i].data = next;
    next += bytes_of(octaves_[i]);
  }
  for (int first = 0; first <= last; first += kHalvingsPerPass + 1) {
    constexpr int kBand = 1 << kHalvingsPerPass;
    const auto fill_band = [&](int band, int /*worker*/) {
      for (int i = first; i <= std::min(last, first + kHalvingsPerPass); ++i) {
        const int rows = kBand >> (i - first);
        const int end = std::min((band + 1) * rows, octaves_[i].size.height);
        for (int y = band * rows; y < end; ++y) fill_row(image, i, y, kernels);
      }
    };
    team.run_in_stretches(ceil_div(octaves_[first].size.height, kBand), fill_band, seconds);
  }
}

void Octaves::trim() {
  if (memory_.bytes() > kBytesToKeep) memory_ = {};
}

}  // namespace hogscan
