#include <algorithm>

#include "bindings.hpp"
#include "unlocked.hpp"

namespace hogscan::bindings {

namespace {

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
