#pragma once

#include <functional>
#include <variant>

#include "hogscan/image.hpp"
#include "hogscan/normalisation.hpp"

namespace hogscan {

/// One vector per block of cells, ordered by cell column, cell row and bin. Sizes are in pixels.
struct DalalTriggs {
  Size cell{8, 8};
  Size block{16, 16};
  Size block_stride{8, 8};
  int bins = 9;
  bool is_signed = false;
  /// Take the square root of each pixel value first.
  bool gamma = true;
  /// Of the Gaussian block window; 0 means (block width + block height) / 8.
  float sigma = 0;
  Normalisation normalisation = Normalisation::l2_hys;
  /// Where L2-Hys caps a value.
  float clip = 0.2F;
};

/// One vector per cell: 18 signed directions, 9 unsigned ones and 4 texture channels.
struct Felzenszwalb {
  int cell = 8;
  /// Append mean luma, two chroma differences and gradient magnitude: 35 channels.
  bool colour = false;
};

using Descriptor = std::variant<DalalTriggs, Felzenszwalb>;

struct GridShape {
  int rows = 0;
  int columns = 0;
  int channels = 0;
};

/// Throws Error if a parameter is out of range.
void validate(const Descriptor& descriptor);

/// Pixels from one grid vector to the next.
Size grid_step(const Descriptor& descriptor);

/// The grid of an image or window of this size. It has no rows or no columns if that is too small.
GridShape grid_shape(const Descriptor& descriptor, Size size);

/// Writes the image's grid, as rows x columns x channels floats. Options explains `should_stop`.
void compute(const Descriptor& descriptor, const ImageView& image, float* out,
             const std::function<bool()>& should_stop = {});

}  // namespace hogscan
