#pragma once

#include <algorithm>
#include <cstdint>

#include "image/pixels.hpp"
#include "runtime/buffer.hpp"

namespace hogscan {

/// What lies outside an image. `mirror` does not repeat the edge pixel.
enum class Border { replicate, mirror };

inline int inside(int index, int size, Border border) {
  if (index >= 0 && index < size) return index;
  if (border == Border::replicate || size == 1) return std::clamp(index, 0, size - 1);
  const int period = 2 * size - 2;
  const int folded = std::abs(index) % period;
  return folded < size ? folded : period - folded;
}

/// From the 0..255 scale: as it is, its square root, or 0..1.
enum class Tone { linear, root, unit };

/// Rows of an endless picture, made as they are asked for. Descriptors read pixels through this.
class RowSource {
 public:
  RowSource() = default;
  virtual ~RowSource() = default;
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  RowSource(RowSource&&) = delete;
  RowSource& operator=(RowSource&&) = delete;

  [[nodiscard]] virtual int channels() const = 0;
  /// Each later read fills `channels()` planes of `pitch` pixels, from column `first` on.
  virtual void select(int first, int pitch, Border border) = 0;
  virtual void read(int y, Tone tone, float* out) = 0;
};

/// The caller's image at its own size and precision.
class ImageRows final : public RowSource {
 public:
  ImageRows(const Pixels& image, const Kernels& kernels) : image_(&image), kernels_(&kernels) {}

  [[nodiscard]] int channels() const override { return image_->channels(); }
  /// `first` is at most 0.
  void select(int first, int pitch, Border border) override;
  void read(int y, Tone tone, float* out) override;

 private:
  const Pixels* image_;
  const Kernels* kernels_;
  int first_ = 0;
  int pitch_ = 0;
  Border border_ = Border::replicate;
};

}  // namespace hogscan
