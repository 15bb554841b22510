#include <algorithm>
#include <climits>

#include "bindings.hpp"

namespace hogscan::bindings {

namespace {

PixelType type_of(const py::array& image) {
  if (py::isinstance<py::array_t<std::uint8_t>>(image)) return PixelType::uint8;
  if (py::isinstance<py::array_t<std::uint16_t>>(image)) return PixelType::uint16;
  if (py::isinstance<py::array_t<float>>(image)) return PixelType::float32;
  if (py::isinstance<py::array_t<double>>(image)) return PixelType::float64;
  throw Error("unsupported dtype " + std::string(py::str(image.dtype())));
}

}  // namespace

ImageView view_of(const py::array& image) {
  if (image.ndim() != 3) throw Error("the core takes height x width x channels");
  for (int axis = 0; axis < 3; ++axis) {
    // The core would take it to mean packed.
    if (image.strides(axis) == 0 && image.shape(axis) > 1 && image.size() > 0) {
      throw Error("the core takes no broadcast arrays");
    }
  }
  const auto side = [&](int axis) {
    return static_cast<int>(std::min<py::ssize_t>(image.shape(axis), INT_MAX / 2));
  };
  return {image.data(),     side(1),        side(0),          side(2),
          image.strides(0), type_of(image), image.strides(1), image.strides(2)};
}

}  // namespace hogscan::bindings
