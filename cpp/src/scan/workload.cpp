#include "scan/workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hogscan/limits.hpp"
#include "runtime/buffer.hpp"
#include "runtime/check.hpp"
#include "scan/levels.hpp"

namespace hogscan {

namespace {

/// Roughly, in multiply-adds. Only unusual block geometries come near the cost of scoring.
double operations_per_pixel(const Descriptor& descriptor) {
  const auto* d = std::get_if<DalalTriggs>(&descriptor);
  if (d == nullptr) return 0;
  const int cell_rows = d->block.height / d->cell.height;
  const double down = ceil_div(d->block.height, d->block_stride.height) * cell_rows;
  const double across = (2.0 * d->cell.width + 16) * grid_shape(descriptor, d->block).channels /
                        (d->block_stride.width * d->block_stride.height);
  return down * d->bins + across;
}

double scoring_operations(const Model& model, const Level& level, const Pyramid& pyramid) {
  // Starting a row or a window takes about as long as this many multiply-adds.
  constexpr double kPerRow = 32;
  constexpr double kPerWindow = 512;
  double operations = 0;
  for (const Template& t : model.templates) {
    const Size count = window_count(t, level, pyramid);
    const int rows = grid_shape(model.descriptor, t.window).rows;
    operations += static_cast<double>(count.width) * count.height *
                  (static_cast<double>(t.weights.size()) + kPerRow * rows + kPerWindow);
  }
  return operations;
}

}  // namespace

void check_workload(const Pyramid& pyramid, const Model& model) {
  check_range("the number of levels", static_cast<double>(pyramid.levels.size()), 0,
              limits::kLevels);
  for (const int stride : {pyramid.stride.width, pyramid.stride.height}) {
    check_range("stride", stride, 1, limits::kWindowSide);
  }
  for (const int padding : {pyramid.padding.width, pyramid.padding.height}) {
    check_range("padding", padding, 0, limits::kWindowSide);
  }
  const Size cell = grid_step(model.descriptor);
  const int grids = cell.width / std::gcd(cell.width, pyramid.stride.width) *
                    (cell.height / std::gcd(cell.height, pyramid.stride.height));
  double scanned = 0;
  for (const auto& [scale, size] : pyramid.levels) {
    check(static_cast<double>(size.width) * size.height <= limits::kLevelPixels &&
              std::max(size.width, size.height) <= 10 * limits::kImageSide,
          "the image would be enlarged to ", size.width, "x", size.height, ", past the limit of ",
          limits::kLevelPixels / 1e6, " megapixels; raise min_size or give a region");
    check(size.width > 0 && size.height > 0, "a pyramid level is empty");
    check_range("a level's scale", scale, 1e-6, 1e9);
    scanned += (size.width + 2.0 * pyramid.padding.width) *
               (size.height + 2.0 * pyramid.padding.height) * grids;
  }
  check(scanned <= limits::kScannedPixels, "this scan would cover ", std::round(scanned / 1e9),
        " gigapixels, past the limit of ", limits::kScannedPixels / 1e9,
        "; raise min_size, scale_step or stride, or lower padding");
  double operations = scanned * operations_per_pixel(model.descriptor);
  for (const Level& level : pyramid.levels) operations += scoring_operations(model, level, pyramid);
  check(operations <= limits::kOperations, "this scan would take ", std::ceil(operations / 1e12),
        " trillion operations, past the limit of ", limits::kOperations / 1e12,
        "; raise min_size, scale_step or stride, or give a region");
}

}  // namespace hogscan
