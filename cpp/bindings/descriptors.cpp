#include <algorithm>
#include <climits>

#include "bindings.hpp"
#include "unlocked.hpp"

namespace hogscan::bindings {

namespace {

PixelType type_of(const py::array& image) {
  if (py::isinstance<py::array_t<std::uint8_t>>(image)) return PixelType::uint8;
  if (py::isinstance<py::array_t<std::uint16_t>>(image)) return PixelType::uint16;
  if (py::isinstance<py::array_t<float>>(image)) return PixelType::float32;
  if (py::isinstance<py::array_t<double>>(image)) return PixelType::float64;
  throw Error("unsupported dtype " + std::string(py::str(image.dtype())));
}

py::array_t<float> compute_grid(const Descriptor& descriptor, const py::array& image) {
  const ImageView view = view_of(image);
  validate(descriptor);
  const GridShape shape = grid_shape(descriptor, {view.width, view.height});
  py::array_t<float> grid({shape.rows, shape.columns, shape.channels});
  float* out = grid.mutable_data();
  run_unlocked([&](const StopQuestion& stop) { compute(descriptor, view, out, stop); });
  return grid;
}

py::array_t<std::uint8_t> bytes_of(const py::array& image) {
  const ImageView view = view_of(image);
  py::array_t<std::uint8_t> bytes({view.height, view.width, std::min(view.channels, 3)});
  std::uint8_t* out = bytes.mutable_data();
  run_unlocked([&](const StopQuestion& /*stop*/) { to_bytes(view, out); });
  return bytes;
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

void bind_descriptors(py::module_& module) {
  py::enum_<Normalisation>(module, "Normalisation")
      .value("l2_hys", Normalisation::l2_hys)
      .value("l2", Normalisation::l2)
      .value("l1_sqrt", Normalisation::l1_sqrt)
      .value("l1", Normalisation::l1)
      .value("none", Normalisation::none);
  bind_struct<DalalTriggs>(module, "DalalTriggs")
      .def_readwrite("cell", &DalalTriggs::cell)
      .def_readwrite("block", &DalalTriggs::block)
      .def_readwrite("block_stride", &DalalTriggs::block_stride)
      .def_readwrite("bins", &DalalTriggs::bins)
      .def_readwrite("signed", &DalalTriggs::is_signed)
      .def_readwrite("gamma", &DalalTriggs::gamma)
      .def_readwrite("sigma", &DalalTriggs::sigma)
      .def_readwrite("normalisation", &DalalTriggs::normalisation)
      .def_readwrite("clip", &DalalTriggs::clip);
  bind_struct<Felzenszwalb>(module, "Felzenszwalb")
      .def_readwrite("cell", &Felzenszwalb::cell)
      .def_readwrite("colour", &Felzenszwalb::colour);
  module.def("grid_shape", [](const Descriptor& descriptor, Size size) {
    validate(descriptor);
    const GridShape shape = grid_shape(descriptor, size);
    return py::make_tuple(shape.rows, shape.columns, shape.channels);
  });
  module.def("compute", &compute_grid);
  module.def("to_bytes", &bytes_of);
}

}  // namespace hogscan::bindings
