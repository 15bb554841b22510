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

py::array_t<float> compute_grid(const Descriptor& descriptor, const py::array& image) {
  const ImageView view = view_of(image);
  validate(descriptor);
  const GridShape shape = grid_shape(descriptor, {view.width, view.height});
  py::array_t<float> grid({shape.rows, shape.columns, shape.channels});
  float* out = grid.mutable_data();
  {
    const py::gil_scoped_release unlocked;
    compute(descriptor, view, out);
  }
  return grid;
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
  py::class_<DalalTriggs>(module, "DalalTriggs")
      .def(py::init<Size, Size, Size, int, bool, bool, float, Normalisation, float>())
      .def_readonly("cell", &DalalTriggs::cell)
      .def_readonly("block", &DalalTriggs::block)
      .def_readonly("block_stride", &DalalTriggs::block_stride)
      .def_readonly("bins", &DalalTriggs::bins)
      .def_readonly("signed", &DalalTriggs::is_signed)
      .def_readonly("gamma", &DalalTriggs::gamma)
      .def_readonly("sigma", &DalalTriggs::sigma)
      .def_readonly("normalisation", &DalalTriggs::normalisation)
      .def_readonly("clip", &DalalTriggs::clip);
  py::class_<Felzenszwalb>(module, "Felzenszwalb")
      .def(py::init<int, bool>())
      .def_readonly("cell", &Felzenszwalb::cell)
      .def_readonly("colour", &Felzenszwalb::colour);
  module.def("grid_shape", [](const Descriptor& descriptor, Size size) {
    validate(descriptor);
    const GridShape shape = grid_shape(descriptor, size);
    return py::make_tuple(shape.rows, shape.columns, shape.channels);
  });
  module.def("compute", &compute_grid);
}

}  // namespace hogscan::bindings
