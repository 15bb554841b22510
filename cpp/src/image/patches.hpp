#pragma once

#include "hogscan/verifier.hpp"
#include "image/resampler.hpp"

namespace hogscan {

/// Cuts a network's input out of the octaves. Keeps its scratch memory between calls.
class PatchCutter {
 public:
  /// Writes the patch, and up to 256 bytes after it.
  void cut(const Octaves& octaves, const PatchShape& shape, const PatchPlace& place,
           const Kernels& kernels, std::uint8_t* out);

 private:
  void read_upright(const Octaves& octaves, const Box& area, const Kernels& kernels);
  void read_turned(const Octaves& octaves, const Box& area, float angle, const Kernels& kernels);
  RawPatch raw(const Octaves& octaves);
  void mirror(std::int16_t* rows, int count) const;

  LevelRows source_;
  Size size_;
  /// As `standardise_patch` takes them.
  Buffer<std::int16_t> colours_;
  Buffer<std::int16_t> mask_;
  std::ptrdiff_t pitch_ = 0;
};

}  // namespace hogscan
