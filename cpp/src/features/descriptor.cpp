#include "hogscan/descriptor.hpp"

#include "hogscan/limits.hpp"
#include "runtime/check.hpp"
#include "runtime/float_scope.hpp"

namespace hogscan {

namespace {

void validate_axis(int cell, int block, int stride) {
  check_range("cell", cell, 1, limits::kCellSide);
  check_range("block", block, 1, 4 * limits::kCellSide);
  check_range("block_stride", stride, 1, 4 * limits::kCellSide);
  check(block % cell == 0, "block (", block, " px) must be a multiple of cell (", cell, " px)");
}

int channels_of(const DalalTriggs& d) {
  return d.block.width / d.cell.width * (d.block.height / d.cell.height) * d.bins;
}

void validate_kind(const DalalTriggs& d) {
  validate_axis(d.cell.width, d.block.width, d.block_stride.width);
  validate_axis(d.cell.height, d.block.height, d.block_stride.height);
  check_range("bins", d.bins, 2, 180);
  check_range("the number of values in a block", channels_of(d), 1, limits::kBlockValues);
  check_range("sigma", d.sigma, 0, 1e9);
  check_range("clip", d.clip, 1e-6, 1e6);
  check_range("the normalisation", static_cast<int>(d.normalisation), 0,
              static_cast<int>(Normalisation::none));
}

void validate_kind(const Felzenszwalb& d) { check_range("cell", d.cell, 3, limits::kCellSide); }

Size step_of(const DalalTriggs& d) { return d.block_stride; }
Size step_of(const Felzenszwalb& d) { return {d.cell, d.cell}; }

GridShape shape_of(const DalalTriggs& d, Size size) {
  const auto blocks = [](int pixels, int block, int stride) {
    return pixels < block ? 0 : (pixels - block) / stride + 1;
  };
  return {blocks(size.height, d.block.height, d.block_stride.height),
          blocks(size.width, d.block.width, d.block_stride.width), channels_of(d)};
}

GridShape shape_of(const Felzenszwalb& d, Size size) {
  const auto cells = [&](int pixels) {
    return pixels < d.cell ? 0 : (pixels + d.cell / 2) / d.cell;
  };
  return {cells(size.height), cells(size.width), d.colour ? 35 : 31};
}

}  // namespace

void validate(const Descriptor& descriptor) {
  const FloatScope scope;
  std::visit([](const auto& kind) { validate_kind(kind); }, descriptor);
}

Size grid_step(const Descriptor& descriptor) {
  return std::visit([](const auto& kind) { return step_of(kind); }, descriptor);
}

GridShape grid_shape(const Descriptor& descriptor, Size size) {
  return std::visit([=](const auto& kind) { return shape_of(kind, size); }, descriptor);
}

}  // namespace hogscan
